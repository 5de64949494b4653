"""Writes the simulated files that the guides use into the current folder: closes.csv, today.csv and trades.csv."""

import csv
import math
import random
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta

DAYS = 2500
LAST_DAY = date(2025, 12, 30)
NEXT_OPEN = datetime(2025, 12, 31, 14, 30, tzinfo=UTC)  # 09:30 in New York
# Each stock's beta to FOREST.
BETAS = {"ALDER": 0.9, "BIRCH": 1.2, "CEDAR": 0.6, "ELM": 1.5, "FIR": 1.0, "HAZEL": 0.8}
# Each of these follows a stock, with a gap that has this half-life in days.
FOLLOWERS = {"ASH": ("ALDER", 5), "BEECH": ("BIRCH", 6), "CHERRY": ("CEDAR", 8), "EBONY": ("ELM", 7), "FIG": ("FIR", 9)}

noise = random.Random(1).gauss


def write(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with open(name, "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


class Market:
    """Log prices that share a factor, whose volatility comes in spells."""

    def __init__(self) -> None:
        self.levels = {symbol: math.log(40 + 10 * place) for place, symbol in enumerate(["FOREST", *BETAS])}
        self.gaps = dict.fromkeys(FOLLOWERS, 0.0)
        self.log_unrest = 0.0

    def advance(self, days: float) -> dict[str, float]:
        """Moves on by that many trading days, and returns the prices."""
        root = math.sqrt(days)
        self.log_unrest += -0.02 * days * self.log_unrest + noise(0, 0.08 * root)
        size = 0.009 * root * math.exp(self.log_unrest)
        common = noise(0, size)
        self.levels["FOREST"] += common
        for symbol, beta in BETAS.items():
            self.levels[symbol] += beta * common + noise(0, size)
        levels = dict(self.levels)
        for symbol, (leader, half_life) in FOLLOWERS.items():
            self.gaps[symbol] = self.gaps[symbol] * 0.5 ** (days / half_life) + noise(0, 0.006 * root)
            levels[symbol] = self.levels[leader] - 0.3 + self.gaps[symbol]
        return {symbol: round(math.exp(level), 2) for symbol, level in sorted(levels.items())}


def write_stocks() -> None:
    """Daily closes, and then a price a minute for the next morning, in which ASH falls behind ALDER."""
    market = Market()
    calendar = (LAST_DAY - timedelta(days=back) for back in reversed(range(2 * DAYS)))
    weekdays = [day for day in calendar if day.weekday() < 5][-DAYS:]
    closes = {day: market.advance(1) for day in weekdays}
    write("closes.csv", ["date", *closes[LAST_DAY]], ([day, *prices.values()] for day, prices in closes.items()))
    ticks: list[Sequence[object]] = []
    for minute in range(180):
        market.gaps["ASH"] -= 0.0002
        time = (NEXT_OPEN + timedelta(minutes=minute)).isoformat()
        ticks += [(time, symbol, price) for symbol, price in market.advance(1 / 390).items()]
    write("today.csv", ["time", "symbol", "price"], ticks)


def write_trades() -> None:
    """Six hours of a trade a second, with bid-ask bounce. WALK does not revert."""
    half_lives = {"FAST": 15, "SLOW": 45, "WALK": math.inf}  # in seconds
    gaps = dict.fromkeys(half_lives, 0.0)
    trades: list[Sequence[object]] = []
    for second in range(6 * 3600):
        time = (NEXT_OPEN + timedelta(seconds=second)).isoformat()
        for symbol, half_life in half_lives.items():
            gaps[symbol] = gaps[symbol] * 0.5 ** (1 / half_life) + noise(0, 0.01)
            trades.append((time, symbol, round(100 + gaps[symbol] + math.copysign(0.002, noise(0, 1)), 3)))
    write("trades.csv", ["time", "symbol", "price"], trades)


write_stocks()
write_trades()
