import datetime
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from command import ROOT, assert_same, replayed, run

import tickfit

SPREADS = {"spreads": {"AB": {"legs": ["AAA", "BBB"], "weights": "estimated", "hedge_window": 300}}}
SPREADS_TOML = '[spreads.AB]\nlegs = ["AAA", "BBB"]\nweights = "estimated"\nhedge_window = 300\n'


def test_a_file_gives_the_commands_table(ticks_csv):
    found = tickfit.replay(ticks_csv)
    assert_same(found, replayed(ticks_csv))
    assert found.ou_half_life.iloc[-1] == pytest.approx(20, rel=0.5)
    assert (str(found.time.dtype), found.ou_n.dtype) == ("datetime64[ns, UTC]", np.int64)
    assert found.attrs["notes"] == run("replay", ticks_csv).stderr.splitlines()[:2]
    assert f"tickfit {tickfit.__version__}\n" == run("--version").stdout
    assert f'\nversion = "{tickfit.__version__}"' in (ROOT / "pyproject.toml").read_text()


def test_settings_of_any_type_are_the_flags(ticks_csv):
    found = tickfit.replay(
        ticks_csv,
        fit=["hurst", "density"],
        step=datetime.timedelta(seconds=2),
        window=np.int64(500),
        every=pd.Timedelta("1min"),
        stagger=True,
        transform=None,
        symbols=("AAA", "C*"),
        set={"hurst.method": "two-scale"},
        from_=pd.Timestamp("2026-03-02 09:35", tz="America/New_York"),
        **{"density.bandwidth": 0.01},
    )
    flags = "--fit hurst,density --step 2s --window 500 --every 1m --stagger --symbols AAA,C* --from 2026-03-02T14:35Z"
    options = "--set hurst.method=two-scale --set density.bandwidth=0.01"
    assert_same(found, replayed(ticks_csv, *flags.split(), *options.split()))


@pytest.mark.parametrize("as_dict", [False, True])
def test_spreads_and_groups_from_a_config(ticks, ticks_csv, tmp_path, as_dict):
    config = tmp_path / "spreads.toml"
    config.write_text(SPREADS_TOML)
    found = tickfit.replay(ticks, config=SPREADS if as_dict else config, group={"G": ["BBB", "CCC"]})
    assert_same(found, replayed(ticks_csv, "-c", config, "--group", "G=BBB,CCC"))
    assert found.hedge_ratio_1.notna().any() and found.linear_n.isna().any()


def test_sweeps_scores_and_alerts(ticks_csv, tmp_path):
    rule = "wide: |ou.z| > 2 until 1"
    found = tickfit.backtest(ticks_csv, sweep={"window": ["10m", "30m"]}, alert=rule, horizon=20)
    files = "--scores", tmp_path / "scores.csv", "--alert-log", tmp_path / "alerts.jsonl"
    wanted = replayed(ticks_csv, "--sweep", "window=10m,30m", "--alert", rule, "--horizon", 20, *files)
    assert_same(found.estimates, wanted.sort_values("sweep_window", kind="stable", ignore_index=True))
    assert_same(found.scores, pd.read_csv(files[1], float_precision="round_trip"))
    assert found.scores.overall.notna().all()
    alerts = [json.loads(line) for line in files[3].read_text().splitlines()]
    alerts.sort(key=lambda each: each["sweep"]["window"])
    assert "wide" in set(found.alerts.kind)
    assert list(found.alerts[["sweep_window", "series", "time", "text"]].itertuples(index=False)) == [
        (each["sweep"]["window"], each["series"], pd.Timestamp(each["time"]), each["text"]) for each in alerts
    ]


@pytest.mark.filterwarnings("ignore::tickfit.DataWarning")
def test_a_journal():
    journal = ROOT / "tests/journals/format-1"
    assert_same(tickfit.replay(journal), replayed(journal))


def in_zone(table, zone):
    return table.assign(time=table.time.dt.tz_localize("UTC").dt.tz_convert(zone))


def epoch_milliseconds(table):
    return table.time.dt.as_unit("ms").astype("int64")


SAME_TICKS = {
    "plain": lambda t: t,
    "time index": lambda t: t.set_index("time"),
    "unnamed index": lambda t: t.set_index("time").rename_axis(None),
    "two-level index": lambda t: t.set_index(["symbol", "time"]),
    "shuffled integer index": lambda t: t.set_axis(np.arange(len(t))[::-1]),
    "milliseconds": lambda t: t.assign(time=t.time.dt.as_unit("ms")),
    "nanoseconds": lambda t: t.assign(time=t.time.dt.as_unit("ns")),
    "zone": lambda t: in_zone(t, "Asia/Tokyo"),
    "epoch integers": lambda t: t.assign(time=epoch_milliseconds(t)),
    "epoch floats": lambda t: t.assign(time=epoch_milliseconds(t) / 1000),
    "text": lambda t: t.astype(str),
    "objects": lambda t: t.astype(object),
    "date and clock": lambda t: t.assign(date=t.time.dt.date, time=t.time.dt.time),
    "date and timedelta": lambda t: t.assign(date=t.time.dt.normalize(), time=t.time - t.time.dt.normalize()),
    "arrow lists": lambda t: t.assign(tags=pd.array([[1]] * len(t), pd.ArrowDtype(pa.list_(pa.int64())))),
    "categories": lambda t: t.astype({"symbol": pd.CategoricalDtype(["unused", "CCC", "BBB", "AAA"])}),
    "nullable": lambda t: t.convert_dtypes(),
    "arrow": lambda t: in_zone(t, "Europe/Paris").convert_dtypes(dtype_backend="pyarrow"),
    "other names": lambda t: t.set_axis(["Timestamp", "Ticker", "Last"], axis=1).assign(volume=5, note='a "b", c'),
    "other cells": lambda t: t.assign(tags=[["a"]] * len(t), flag=True, wait=pd.Timedelta("1s")),
    "newest first": lambda t: t[::-1],
    "two frames": lambda t: [t[:9000], t[9000:]],
}


@pytest.fixture(scope="module")
def wanted(ticks_csv):
    return replayed(ticks_csv, "--fit", "ou")


@pytest.mark.parametrize("form", SAME_TICKS)
def test_a_frame_in_any_form_reads_as_the_file(ticks, wanted, form):
    assert_same(tickfit.replay(SAME_TICKS[form](ticks), fit="ou"), wanted)


def test_times_with_no_zone_are_in_the_given_one(ticks, wanted):
    local = ticks.assign(time=ticks.time - pd.Timedelta("5h"))
    found = tickfit.replay(local, fit="ou", zone="America/New_York")
    assert_same(found.assign(time=found.time + pd.Timedelta("5h"), as_of=found.as_of + pd.Timedelta("5h")), wanted)


def test_parquet_alone_and_beside_a_csv(ticks, wanted, tmp_path):
    ticks.to_parquet(tmp_path / "all.parquet")
    assert_same(tickfit.replay(tmp_path / "all.parquet", fit="ou"), wanted)
    for symbol, save in (("AAA", "to_parquet"), ("BBB", "to_csv"), ("CCC", "to_parquet")):
        getattr(ticks[ticks.symbol == symbol][["time", "price"]], save)(tmp_path / f"{symbol}.{save[3:]}", index=False)
    assert_same(tickfit.replay(sorted(tmp_path.glob("???.*"))[:3], fit="ou"), wanted)


def by_series(table):
    return table.sort_values("series", kind="stable", ignore_index=True)


def test_a_wide_frame_with_holes_and_a_late_symbol(ticks):
    ticks = ticks[(ticks.symbol != "CCC") | (ticks.index > 12_000)]
    wide = ticks.pivot(index="time", columns="symbol", values="price")
    with pytest.warns(tickfit.DataWarning, match=f"^{wide.isna().sum().sum():,} "):
        found = tickfit.replay(wide)
    assert_same(by_series(found), by_series(tickfit.replay(ticks)))


@pytest.mark.parametrize("levels", [(0, 1), (1, 0)])
def test_daily_bars_under_a_field_and_a_symbol(ticks, levels):
    closes = pd.DataFrame({name: rows.price.array[:400] for name, rows in ticks.groupby("symbol")})
    closes.index = pd.period_range("2020-01-01", periods=400, freq="D")
    bars = pd.concat({"Open": closes + 1, "Close": closes, "Volume": closes * 9}, axis=1).reorder_levels(levels, axis=1)
    found = tickfit.replay(bars)
    assert_same(found, tickfit.replay(closes))
    assert (set(found.series), set(found.unit), len(found)) == (set(closes), {"day"}, 1200)


def test_a_series_is_named_by_its_name(ticks, wanted):
    prices = ticks[ticks.symbol == "AAA"].set_index("time").price
    wanted = wanted[wanted.series == "AAA"].reset_index(drop=True)
    assert_same(tickfit.replay(prices.rename("AAA"), fit="ou"), wanted)
    assert_same(tickfit.replay(prices.rename(None), fit="ou", name="AAA"), wanted)
    assert_same(tickfit.replay(prices.rename("volume"), fit="ou"), wanted.assign(series="frame"))


@pytest.mark.parametrize("quotes", [False, True])
def test_bad_rows_are_skipped_and_counted_as_in_a_file(ticks, tmp_path, quotes):
    dirty = ticks.copy()
    dirty.loc[5000::700, "price"] = np.nan
    dirty.loc[5001::900, "price"] = np.inf
    dirty.loc[5002::1100, "time"] = pd.NaT
    dirty.loc[5003::1300, "symbol"] = None
    dirty.loc[5004::1500, "time"] -= pd.Timedelta("30s")
    if quotes:
        dirty = dirty.assign(bid=dirty.price - 0.01, ask=ticks.price + 0.01).drop(columns="price")
        dirty.loc[5005::1700, "ask"] = 99.0
    dirty.to_csv(tmp_path / "dirty.csv", index=False)
    with pytest.warns(tickfit.DataWarning) as warned:
        found = tickfit.replay(dirty)
    assert_same(found, replayed(tmp_path / "dirty.csv"))
    printed = [line.strip() for line in run("replay", tmp_path / "dirty.csv").stderr.splitlines()[3:]]
    lines = str(warned[0].message).splitlines()
    assert [line for line in lines if line[0].isdigit()] == [line for line in printed if line[0].isdigit()]
    assert any(line.startswith("frame:5002: ") for line in lines)
    assert warned[0].filename == __file__


def test_symbols_stay_text(ticks):
    names = {"AAA": "=1+1", "BBB": 'a"b,c', "CCC": "é<\n>"}
    for table in (ticks, ticks.astype({"time": str})):
        assert set(tickfit.replay(table.replace({"symbol": names}), fit="ou").series) == set(names.values())


def test_no_estimate_is_an_empty_table_and_a_warning(ticks, wanted):
    with pytest.warns(tickfit.DataWarning, match="no series has a sample"):
        found = tickfit.backtest(ticks, fit="ou", symbols="ZZZ")
    assert (list(found.estimates), len(found.estimates), len(found.alerts)) == (list(wanted), 0, 0)


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        ({"window": 10}, "--window 10"),
        ({"fit": "uo"}, "--fit uo"),
        ({"price": "prize"}, "--price prize"),
        ({"set": {"hurst.metod": "ratio"}}, "--set hurst.metod=ratio"),
        ({"fit": "drift"}, "--fit drift"),
        ({"sweep": {"zone": ["UTC"]}}, "--sweep zone=UTC"),
        ({"config": "absent.toml"}, "-c absent.toml"),
    ],
)
def test_a_bad_setting_has_the_commands_message(ticks_csv, settings, flags):
    with pytest.raises(tickfit.UsageError) as caught:
        tickfit.replay(ticks_csv, **settings)
    assert run("replay", ticks_csv, *flags.split(), code=2).stderr.endswith(f"tickfit: {caught.value}\n")


def test_bad_input_is_refused(ticks, tmp_path):
    (tmp_path / "junk.csv").write_bytes(b"no \xff prices\n")
    (tmp_path / "junk.parquet").write_text("junk")
    for path in (tmp_path / "absent.csv", tmp_path / "junk.csv"):
        with pytest.raises(tickfit.DataError) as caught:
            tickfit.replay(path)
        assert run("replay", path, code=1).stderr == f"tickfit: {caught.value}\n"
    for source, message in [
        (tmp_path / "absent.parquet", "absent.parquet: No such file"),
        (tmp_path / "junk.parquet", "junk.parquet:"),
        (ticks[:0], "frame: the table is empty"),
        (ticks[["time", "symbol"]], "cannot tell which column is the price"),
        (ticks.assign(price=np.nan), "no row gives a tick"),
    ]:
        with pytest.raises(tickfit.DataError, match=message):
            tickfit.replay(source)
    with pytest.raises(tickfit.UsageError, match="unknown key 'windw'; the nearest is 'window'"):
        tickfit.replay(ticks, windw="1h")
    with pytest.raises(tickfit.UsageError, match="unknown key 'output'"):
        tickfit.replay(ticks, output="estimates.csv")
    with pytest.raises(TypeError, match="not ndarray"):
        tickfit.replay(np.ones(500))


INTERRUPTED = """
import os, signal, sys, threading, time
import numpy, pandas, tickfit

def interrupt():
    while sys._current_frames()[threading.main_thread().ident].f_code.co_name != "_run_task":
        time.sleep(0.01)
    time.sleep(0.3)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt).start()
prices = pandas.Series(numpy.random.default_rng(1).standard_normal(1_000_000))
try:
    tickfit.replay(prices, fit="memory", sweep={"window": [50_000, 60_000]}, every=1)
except KeyboardInterrupt:
    print("stopped")
"""


def test_another_thread_runs_meanwhile_and_ctrl_c_stops_hours_of_work():
    assert subprocess.check_output([sys.executable, "-c", INTERRUPTED], text=True, timeout=120) == "stopped\n"
