import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from command import run

import tickfit


@pytest.fixture(scope="module")
def values(ticks):
    return ticks.price[ticks.symbol == "AAA"].to_numpy()


def messages(*args):
    return [json.loads(line) for line in run("replay", *args, "--format", "jsonl", "--curves").stdout.splitlines()]


def assert_says(estimate, message):
    for name in ("fit", "status", "verdict", "n", "unit"):
        assert getattr(estimate, name) == message.get(name)
    assert estimate.params == {
        name: tuple(parts.get(part) for part in tickfit.Quantity._fields) for name, parts in message["params"].items()
    }
    curves = {name: {key: each.tolist() for key, each in curve.items()} for name, curve in estimate.curves.items()}
    assert curves == message["curves"]


@pytest.mark.parametrize("transform", ["level", "log"])
@pytest.mark.parametrize(
    "fit", ["ou", "density", "transition", "cir", "pearson", "invariant", "hurst", "fou", "memory"]
)
def test_an_array_fits_as_a_file_with_no_times(values, tmp_path, fit, transform):
    pd.Series(values, name="price").to_csv(tmp_path / "prices.csv", index=False)
    (message,) = messages(tmp_path / "prices.csv", "--fit", fit, "--window=all", "--dt=0.5", "--transform", transform)
    estimate = tickfit.fit(values, fit, dt=0.5, transform=transform)
    assert_says(estimate, message)
    assert (estimate.status, estimate.time, ["closing", *estimate.flags]) == ("ok", None, message["flags"])


def test_columns_fit_as_a_group(ticks, tmp_path):
    legs = pd.DataFrame({name: rows.price.array for name, rows in ticks.groupby("symbol")})
    legs.to_csv(tmp_path / "legs.csv", index=False)
    (message,) = messages(tmp_path / "legs.csv", "--fit=linear", "--window=all", "--group=G=AAA,BBB,CCC")
    assert_says(tickfit.fit(legs, "linear"), message)


def test_any_array_will_do_and_holes_are_reported(values):
    wanted = tickfit.fit(values)
    settled = tickfit.fit(values[200:])["half_life"]  # The mean of the first few shocks comes back faster.
    assert settled.low < 40 < settled.high
    for same in (list(values), pd.Series(values, dtype="Float64"), np.repeat(values, 2)[::2], values[:, None]):
        assert tickfit.fit(same) == wanted
    with pytest.warns(tickfit.DataWarning, match="^2 "):
        assert tickfit.fit(np.insert(values, [0, 99], [np.nan, np.inf])) == wanted
    with pytest.raises(KeyError, match="no half_life in this warming estimate"):
        tickfit.fit(values[:50])["half_life"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: tickfit.fit([]), tickfit.DataError, "no sample"),
        (lambda x: tickfit.fit(x * np.nan), tickfit.DataError, "no sample; 8,000 "),
        (lambda x: tickfit.fit(x.reshape(2, 2, -1)), tickfit.UsageError, "one dimension"),
        (lambda x: tickfit.fit(x.reshape(-1, 2)), tickfit.UsageError, "ou"),
        (lambda x: tickfit.fit(x, "linear"), tickfit.UsageError, "linear"),
        (lambda x: tickfit.fit(x, "ou,hurst"), tickfit.UsageError, "one fit at a time"),
        (lambda x: tickfit.fit(x, window=500), tickfit.UsageError, "unknown key 'window'"),
        (lambda x: tickfit.density(x, bandwidth=-1), tickfit.UsageError, "density.bandwidth"),
        (lambda x: tickfit.density(x * 0), tickfit.DataError, "flat"),
        (lambda x: tickfit.joint_density(x[:9], (1, 1)), tickfit.DataError, "warming"),
        (lambda x: tickfit.joint_density(x, (1, 0)), tickfit.UsageError, "positive"),
    ],
)
def test_what_cannot_be_fitted_is_refused(values, call, error, message):
    with pytest.raises(error, match=message):
        call(values)


def kernel(nodes, samples, bandwidth):
    return np.exp(-0.5 * ((nodes[:, None] - samples) / bandwidth) ** 2) / (bandwidth * np.sqrt(2 * np.pi))


def test_densities_match_the_direct_sums(values):
    x, density = tickfit.density(values, bandwidth=0.02)
    assert density == pytest.approx(kernel(x, values, 0.02).mean(axis=1), abs=2e-3 * density.max())
    levels, steps, joint = tickfit.joint_density(values, (0.04, 0.008))
    moved = np.diff(values) != 0
    direct = kernel(levels, values[:-1][moved], 0.04) @ kernel(steps, np.diff(values)[moved], 0.008).T / moved.sum()
    assert joint == pytest.approx(direct, abs=0.01 * joint.max())


def test_an_engine_gives_the_messages_of_the_command(ticks, ticks_csv, tmp_path):
    alerts = []
    rule = "wide: |ou.z| > 2 until 1"
    engine = tickfit.Engine(every="5m", alert=rule, curves=True, on_alert=alerts.append)
    found = engine.push_many(ticks.symbol[:9000], ticks.time[:9000], ticks.price[:9000])
    forms = [lambda t: t, lambda t: t.value, lambda t: t.value // 10**6, pd.Timestamp.isoformat, np.datetime64]
    for place, (time, symbol, price) in enumerate(ticks[9000:15_000].itertuples(index=False)):
        found += engine.push(symbol, forms[place % len(forms)](time), price)
    rest = ticks[15_000:]
    found += engine.push_many(list(rest.symbol), rest.time.dt.as_unit("us").astype("int64"), rest.price)
    found += engine.finish()

    wanted = messages(ticks_csv, "--every", "5m", "--alert", rule, "--alert-log", tmp_path / "alerts")
    for estimate, message in zip(found, wanted, strict=True):
        assert_says(estimate, message)
        assert (estimate.series, estimate.seq, estimate.flags) == (message["series"], message["seq"], message["flags"])
        assert (estimate.time, estimate.as_of) == (pd.Timestamp(message["time"]), pd.Timestamp(message["as_of"]))
    assert alerts and alerts == [json.loads(line) for line in (tmp_path / "alerts").read_text().splitlines()]


def test_an_engine_counts_bad_ticks_and_refuses_bad_calls():
    engine = tickfit.Engine()
    late = [(1_767_261_600, 1), (1_767_261_599, 1), (1_767_261_600, 2)]
    for time, price in (*late, (1_767_261_601, np.nan), (pd.NaT, 1), (np.nan, 1)):
        assert engine.push("A", time, price) == []
    with pytest.raises(tickfit.DataError, match="a symbol must be"):
        engine.push("", 0, 1)
    with pytest.raises(tickfit.DataError, match="no symbol"):
        engine.push_many(["A", None], [1, 2], [1, 2])
    with pytest.raises(tickfit.UsageError, match="same length"):
        engine.push_many("A", [1, 2], [1])
    assert [line.split()[0] for line in engine.skipped] == ["3", "1"]
    with pytest.warns(tickfit.DataWarning):
        engine.finish()
    with pytest.raises(tickfit.UsageError, match="has finished"):
        engine.push("A", 1_767_261_602, 1)


def test_threads_may_share_an_engine(ticks):
    def feed(engine, rows):
        blocks = (rows[start : start + 100] for start in range(0, len(rows), 100))
        return [each for block in blocks for each in engine.push_many(block.symbol, block.time, block.price)]

    def in_order(estimates):
        return sorted(estimates, key=lambda each: (each.series, each.seq, each.fit))

    shared = tickfit.Engine()
    with ThreadPoolExecutor() as pool:
        found = [
            each for part in pool.map(lambda pair: feed(shared, pair[1]), ticks.groupby("symbol")) for each in part
        ]
    assert found and in_order(found) == in_order(feed(tickfit.Engine(), ticks))


def test_the_legs_of_a_spread_must_come_together():
    days = pd.bdate_range("2020-01-01", periods=1000, tz="UTC")
    legs = 100 + np.random.default_rng(1).normal(size=(2, 1000))
    config = {"symbols": [], "spreads": {"S": {"legs": ["A", "B"], "weights": [1, -1]}}}
    by_session = tickfit.Engine(config=config, fit="ou", step="session")
    by_session.push_many("A", days, legs[0])
    by_session.push_many("B", days, legs[1])
    closing = by_session.finish()[-1]
    assert (closing.n, closing.unit, closing.last) == (1000, "day", pytest.approx(legs[0, -1] - legs[1, -1]))

    seconds = 1_767_261_600 + np.arange(1000)
    by_second = tickfit.Engine(config=config, fit="ou")
    by_second.push_many("A", seconds, legs[0])
    with pytest.raises(tickfit.DataError, match="push all legs in one call"):
        by_second.push_many("B", seconds, legs[1])


@pytest.mark.parametrize("method", ["least-squares", "signature"])
def test_a_drift_method_for_comparison_gives_the_commands_estimate(values, tmp_path, method):
    options = {"formula": "k*(100-x)", "bounds": "k=0.01..0.1", "hurst": 0.6, "method": method}
    settings = {f"drift.{name}": value for name, value in options.items()}
    pd.Series(values, name="price").to_csv(tmp_path / "prices.csv", index=False)
    flags = [f"--set={name}={value}" for name, value in settings.items()]
    (message,) = messages(tmp_path / "prices.csv", "--fit", "drift", "--window=all", *flags)
    assert "k" in message["params"]
    assert_says(tickfit.fit(values, "drift", set=settings), message)
