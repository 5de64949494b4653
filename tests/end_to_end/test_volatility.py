"""The volatility forecast, beta and the alert, through the command."""

import csv
import datetime as dt
import io
import itertools
import json
import math
import random
import statistics

import pytest
from harness import DATA, covers, free_endpoint, needs_data, replay, tickfit, values

UNIVERSES = DATA / "universes"
BETA = ("--fit", "volatility", "--set", "volatility.benchmark=INDEX")


def rows(*args):
    return list(csv.DictReader(io.StringIO(tickfit("replay", *args, "--format", "csv").stdout)))


def closing(*args):
    return {each["series"]: each for each in replay(*args) if each["fit"] == "volatility"}


@pytest.fixture(scope="module")
def closes():
    """Of weekdays. The stock has a beta of 1.5, a daily volatility of 2.5% and a correlation of 0.6."""
    chance, index, stock, made = random.Random(1), 100, 50, []
    for day in (dt.date(2020, 1, 1) + dt.timedelta(days) for days in range(1400)):
        if day.weekday() < 5:
            move = chance.gauss(0, 0.01)
            index, stock = index * math.exp(move), stock * math.exp(1.5 * move + chance.gauss(0, 0.02))
            made += [(day, "INDEX", index), (day, "STOCK", stock)]
    return made


def saved(path, ticks):
    path.write_text("date,symbol,close\n" + "".join(f"{day},{symbol},{price!r}\n" for day, symbol, price in ticks))
    return path


def test_a_daily_price_gets_an_annual_figure_in_percent_whatever_the_transform(closes, tmp_path):
    file = saved(tmp_path / "daily.csv", closes)
    found = closing(file)["STOCK"]
    assert values(found)["annual"] == pytest.approx(0.025 * math.sqrt(252), rel=0.2)
    assert values(found)["annual"] == pytest.approx(values(found)["next"] * math.sqrt(252))
    for transform in ("log", "return"):
        assert closing(file, "--transform", transform)["STOCK"]["params"] == found["params"]
    assert f"{100 * values(found)['annual']:.0f}%" in tickfit("replay", file, "--fit", "volatility").stdout
    ten_days = closing(file, "--set", "volatility.horizon=10d")["STOCK"]
    assert values(ten_days)["next"] == pytest.approx(0.025 * math.sqrt(10), rel=0.2)


def test_beta_does_not_depend_on_the_order_of_the_rows_or_on_an_announced_split(closes, tmp_path):
    found = closing(saved(tmp_path / "daily.csv", closes), *BETA)
    assert covers(found["STOCK"], "beta", 1.5)
    assert covers(found["STOCK"], "correlation", 0.6)
    assert values(found["INDEX"])["beta"] == pytest.approx(1)
    for order in (lambda row: (row[0], row[1] == "INDEX"), lambda row: row[1], lambda row: row[1] == "INDEX"):
        again = closing(saved(tmp_path / "daily.csv", sorted(closes, key=order)), *BETA, "--symbols", "STOCK")
        assert again["STOCK"]["params"] == found["STOCK"]["params"]
    (tmp_path / "actions.csv").write_text("date,symbol,ratio\n2022-06-01,INDEX,4\n2022-06-01,STOCK,2\n")
    ratios = {"INDEX": 4, "STOCK": 2}
    raw = [(day, name, price * (ratios[name] if day < dt.date(2022, 6, 1) else 1)) for day, name, price in closes]
    split = closing(saved(tmp_path / "daily.csv", raw), *BETA, "--actions", tmp_path / "actions.csv")
    assert values(split["STOCK"]) == pytest.approx(values(found["STOCK"]))


def test_a_hedged_spread_is_forecast_in_the_changes_of_its_holding(closes, tmp_path):
    flags = ("--spread", "P=STOCK,INDEX", "--transform", "log")
    found = values(closing(saved(tmp_path / "daily.csv", closes), *flags)["P"])
    assert (found["relative"], found["next"]) == (0, pytest.approx(0.022, rel=0.3))


def test_a_missing_benchmark_and_a_wrong_horizon_are_named(closes, tmp_path):
    file = saved(tmp_path / "daily.csv", closes[1::2])
    done = tickfit("replay", file, *BETA)
    assert "the benchmark INDEX is not in the input" in done.stderr
    assert "no_benchmark" in done.stdout
    assert "volatility.horizon must be" in tickfit("replay", file, "--set", "volatility.horizon=1h", code=2).stderr


def test_each_session_has_its_realised_variance(tmp_path):
    chance, price, lines, squares = random.Random(2), 100, ["time,price"], []
    for day in range(1, 6):
        moves = [chance.gauss(0, 0.001 * day) for _ in range(78)]
        squares.append(sum(move**2 for move in moves))
        for bar, move in enumerate([0.01, *moves]):
            price *= math.exp(move)
            lines.append(f"{dt.datetime(2024, 4, day, 13, 30, tzinfo=dt.UTC) + dt.timedelta(minutes=5 * bar)},{price}")
    (tmp_path / "bars.csv").write_text("\n".join(lines))
    found = rows(tmp_path / "bars.csv", "--fit", "volatility", "--every", "session")
    assert [float(row["volatility_session_variance"]) for row in found] == pytest.approx(squares)


def test_live_equals_replay_with_a_benchmark(bus, tmp_path):
    for seed, symbol in enumerate(("INDEX", "STOCK")):
        tickfit("simulate", "ou", "--symbol", symbol, "--seed", seed, "--ticks", 3000, "-o", tmp_path / f"{symbol}.csv")
    files, flags = sorted(tmp_path.glob("*.csv")), [*BETA, "--symbols", "STOCK", "--every", 500]
    expected = [each for each in replay(*files, *flags) if "closing" not in each["flags"]]
    assert "beta" in expected[-1]["params"]
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, *flags, "--threads", 2)
    reader = bus.reader(daemon)
    bus.start("publish", *files, "--speed", "max", "--bind", feed).finish()
    reader.status(lambda status: status["ticks"] == 6000 and len(reader.messages) >= len(expected))
    assert reader.estimates() == expected


@needs_data
def test_the_forecast_equals_that_of_an_independent_implementation():
    found = {
        row["as_of"][:10]: row for row in rows(UNIVERSES / "sp20.csv.gz", "--symbols", "JPM", "--fit", "volatility")
    }
    for date, expected in {
        "1995-06-01": [0.0140206464, -0.0305875642, -0.0329174721],
        "2008-10-10": [0.0813270625, -0.199048272, -0.207474951],
        "2020-03-20": [0.096446397, -0.249284051, -0.257889393],
    }.items():
        assert [float(found[date][f"volatility_{name}"]) for name in ("next", "q01", "shortfall")] == pytest.approx(
            expected
        )


@needs_data
@pytest.mark.parametrize("transform", ["level", "log"])
@pytest.mark.parametrize("source", [(UNIVERSES / "sp20.csv.gz", "--symbols", "JPM"), (DATA / "vix-daily.csv",)])
def test_the_crash_of_2020_alerts_by_the_tenth_of_march(source, transform):
    log = tickfit("replay", *source, "--transform", transform, "-o", "/dev/null", "--alert-log", "-").stdout
    alerts = [json.loads(line) for line in log.splitlines()]
    onsets = [each["time"] for each in alerts if (each["kind"], each["state"]) == ("volatility", "on")]
    assert any("2020-02-24" < time < "2020-03-11" for time in onsets)


@needs_data
def test_correlations_at_one_second_are_those_at_five_minutes():
    source = (DATA / "trades-ETF-AAA-BBB-20140917.csv.gz", "--fit", "volatility", "--set", "volatility.benchmark=ETF")
    slow = rows(*source, "--step", "5m", "--every", 1)
    prices = {name: [float(row["last"]) for row in slow if row["series"] == name] for name in ("ETF", "AAA", "BBB")}
    moves = {name: [math.log(b / a) for a, b in itertools.pairwise(each)] for name, each in prices.items()}
    fast = closing(*source, "--step", "1s")
    for stock in ("AAA", "BBB"):
        at_five_minutes = statistics.correlation(moves[stock], moves["ETF"])
        assert values(fast[stock])["correlation"] == pytest.approx(at_five_minutes, abs=0.05)
