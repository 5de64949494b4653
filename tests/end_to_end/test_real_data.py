"""Figures that an independent batch implementation gave on recorded markets."""

import bisect
import csv
import datetime as dt
import gzip
import itertools
import math
import random
from statistics import median

import pytest
from harness import DATA, covers, needs_data, replay, values

pytestmark = needs_data


@pytest.mark.parametrize(
    ("file", "flags", "reverts", "figures"),
    [
        ("vix-daily.csv", "--window all", True, (1.143, 1.6631, 0.0234)),
        ("vix-daily.csv", "", True, (1.107, 1.6988, 0.0671)),
        ("eia-henry-hub-daily.csv", "--window all", True, (0.1417, 0.50918, 0.0277)),
        ("bundesbank-eurusd-daily.csv", "--window all --transform log", False, (0.005677, 0.0059709, 0.0009)),
    ],
)
def test_ou_on_daily_series(file, flags, reverts, figures):
    sigma, root_mean_square, kappa_ols = figures
    found = values(replay(DATA / file, "--fit", "ou", *flags.split())[-1])
    assert ("half_life" in found) == reverts
    kept = -math.expm1(-found["kappa"]) / found["kappa"] if reverts else 1
    assert found["realized_vol"] == pytest.approx(root_mean_square / math.sqrt(kept), rel=0.001)
    assert found["sigma"] == pytest.approx(sigma, rel=0.02)
    assert found["kappa_ols"] == pytest.approx(kappa_ols, rel=0.02, abs=1e-4)


def closes(file):
    rows = list(csv.reader((DATA / file).read_text().splitlines()))[1:]
    return {row[0]: float(row[-1]) for row in rows if row[-1] not in ("", ".")}


def test_energy_prices_revert_through_their_large_moves(tmp_path):
    brent, wti = closes("eia-brent-daily.csv"), closes("eia-wti-daily.csv")
    spread = tmp_path / "spread.csv"
    spread.write_text("Date,Close\n" + "".join(f"{day},{brent[day] - wti[day]:.2f}\n" for day in brent if day in wti))
    for file, p_value in ((spread, 0.00046), (DATA / "eia-henry-hub-daily.csv", 0.00146)):
        estimate = replay(file, "--fit", "ou", "--window", "all")[-1]
        assert estimate["verdict"] == "reverting"
        assert values(estimate)["p_value"] == pytest.approx(p_value, rel=0.15)


@pytest.mark.parametrize("file", ["vix-daily.csv", "eia-henry-hub-daily.csv", "eia-brent-daily.csv"])
def test_real_returns_with_flipped_signs_are_seldom_called_reverting(tmp_path, file):
    returns = [math.log(after / before) for before, after in itertools.pairwise(closes(file).values())]
    chance = random.Random(1)
    levels = [0.0] * 100
    rows = ["date,symbol,close"]
    for day, size in enumerate(returns):
        date = dt.date(1990, 1, 1) + dt.timedelta(day)
        levels = [level + chance.choice((size, -size)) for level in levels]
        rows += [f"{date},S{i},{100 + level:.6f}" for i, level in enumerate(levels)]
    (tmp_path / "flipped.csv").write_text("\n".join(rows))
    full = [each for each in replay(tmp_path / "flipped.csv", "--fit", "ou", "--every", 250) if each["n"] == 1000]
    assert len(full) > 2000
    share = sum(each["verdict"] == "reverting" for each in full) / len(full)
    assert share < 0.06


def test_a_window_of_60_bars_gives_kappa_and_leaves_other_fits_warming():
    estimates = replay(DATA / "vix-daily.csv", "--fit", "ou,density,hurst,cir", "--window", 60, "--every", 500)
    assert {each["status"] for each in estimates if each["fit"] != "ou"} == {"warming"}
    assert all(
        {"kappa", "window_z"} <= set(values(each)) for each in estimates if each["fit"] == "ou" and each["n"] == 60
    )


def daily_prices(file):
    rows = list(csv.reader((DATA / file).read_text().splitlines()))[1:]
    return lambda estimates: [float(row[-1]) for row in rows if row[-1] not in ("", ".")][: len(estimates)]


def sampled_trades(file, symbol):
    def sample(estimates):
        rows = list(csv.reader(gzip.decompress((DATA / file).read_bytes()).decode().splitlines()))
        trades = [(dt.datetime.fromisoformat(row[0] + "Z"), float(row[2])) for row in rows if row[1] == symbol]
        times = [time for time, _ in trades]
        return [trades[bisect.bisect(times, dt.datetime.fromisoformat(each["as_of"])) - 1][1] for each in estimates]

    return sample


TRADES = "trades-ETF-AAA-BBB-20140917.csv.gz"


@pytest.mark.parametrize(
    ("file", "window", "prices_of", "loss"),
    [
        ("vix-daily.csv", 1000, daily_prices, 0.86),
        ("eia-henry-hub-daily.csv", 1000, daily_prices, 0.84),
        ("fred-DTB3.csv", 1000, daily_prices, 0.78),
        (TRADES, 3600, lambda file: sampled_trades(file, "AAA"), 1.00),
    ],
)
def test_transition_quantiles_hold_in_calm_and_wild_periods(file, window, prices_of, loss):
    estimates = replay(DATA / file, "--fit", "transition", "--every", 1)
    estimates = [each for each in estimates if each["series"] not in ("ETF", "BBB") and "closing" not in each["flags"]]
    prices = prices_of(file)(estimates)
    steps = [0, *(after - before for before, after in itertools.pairwise(prices))]
    travelled = list(itertools.accumulate(map(abs, steps)))
    recent = sorted(steps[1:window])
    rows, losses = [], [0, 0]
    for i in range(window, len(prices) - 1):
        bisect.insort(recent, steps[i])
        recent.remove(steps[i - window + 1])
        if "surprise" not in estimates[i + 1]["params"]:  # a break
            continue
        forecast, outcome = values(estimates[i]), prices[i + 1]
        wildness = (travelled[i] - travelled[i - 50]) / (travelled[i] - travelled[i - window])
        beyond = [
            (outcome < forecast[low]) + (outcome > forecast[high]) for low, high in (("q01", "q99"), ("q05", "q95"))
        ]
        rows.append((wildness, *beyond))
        for percent in (1, 5, 95, 99):
            quantiles = (forecast[f"q{percent:02}"], prices[i] + recent[len(recent) * percent // 100])
            for which, quantile in enumerate(quantiles):
                losses[which] += (outcome - quantile) * (percent / 100 - (outcome < quantile))
    rows.sort(key=lambda row: row[0])

    def percent_hit(part, column):
        return 50 * sum(row[column] for row in part) / len(part)

    fifth = len(rows) // 5
    assert 0.7 < percent_hit(rows, 1) < 1.4
    assert 4.3 < percent_hit(rows, 2) < 5.7
    assert max(percent_hit(rows[:fifth], 1), percent_hit(rows[-fifth:], 1)) < 2.3
    assert losses[0] / losses[1] < loss + 0.02  # `loss` is that of steps over the mean of the last 32


BROKERS = f"""
symbols = []
[[inputs]]
file = "{DATA}/lean-fxcm-EURUSD-20140505.csv.gz"
layout = "lean"
zone = "UTC-5"
name = "FXCM"
[[inputs]]
file = "{DATA}/lean-oanda-EURUSD-20140505.csv"
layout = "lean"
name = "OANDA"
[spreads.brokers]
legs = ["FXCM", "OANDA"]
weights = [1, -1]
"""
HEDGE = f"""
symbols = []
transform = "log"
[[inputs]]
file = "{DATA / TRADES}"
[spreads.hedge]
legs = ["ETF", "AAA", "BBB"]
weights = [1, -0.14, -0.69]
"""
TAQ = f'transform = "log"\n[[inputs]]\nfile = "{DATA}/taq-trades-XXX.csv.gz"'


def intraday(tmp_path, config, every):
    (tmp_path / "market.toml").write_text(config)
    return replay("-c", tmp_path / "market.toml", "--fit", "ou", "--every", every)


@pytest.mark.parametrize(
    ("config", "as_of", "mean", "figures"),
    [
        (BROKERS, "2014-05-05T14", 2.6e-6, (0.164, 1.333e-6, -9.74, 0.345)),
        (HEDGE, "2014-09-17T12", None, (0.0002, 3.359e-5, -0.86, 0.0335)),
        (TAQ, "2018-01-02T12", None, (0.0005, 5.587e-5, -1.51, 0.0047)),
    ],
    ids=["brokers", "hedge", "taq"],
)
def test_ou_on_one_hour_of_ticks(tmp_path, config, as_of, mean, figures):
    (estimate,) = [each for each in intraday(tmp_path, config, "1h") if each["as_of"] == f"{as_of}:00:00Z"]
    kappa, volatility, score, kappa_ols = figures  # of the tables alone, and of changes over 64 steps
    assert covers(estimate, "kappa", kappa)
    assert covers(estimate, "realized_vol", volatility)
    assert values(estimate)["score"] == pytest.approx(score, abs=0.3)
    assert values(estimate)["kappa_ols"] == pytest.approx(kappa_ols, rel=0.02, abs=1e-4)
    assert values(estimate).get("mean") == (mean and pytest.approx(mean, abs=0.2e-6))
    assert ("noise_not_ruled_out" in estimate["flags"]) == (config is HEDGE)


@pytest.mark.parametrize(("config", "reverting"), [(BROKERS, 0.90), (HEDGE, 0)], ids=["brokers", "hedge"])
def test_ou_on_sliding_windows(tmp_path, config, reverting):
    full = [each for each in intraday(tmp_path, config, 36) if each["n"] == 3600]
    fitted = [values(each) for each in full if each["status"] == "ok"]
    assert len(fitted) > 0.93 * len(full)
    assert sum("half_life" in each for each in fitted) / len(full) == pytest.approx(reverting, abs=0.05)
    assert all(each["realized_vol"] > 0 for each in fitted)
    assert median(each["sigma"] / each["realized_vol"] for each in fitted) == pytest.approx(1, abs=0.25)
