"""Arrow streams, Parquet, Feather and workbooks, in the package and in the command that is built with Arrow."""

import datetime
import decimal
import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from command import ROOT, WITH_ARROW, assert_same, replayed, run

import tickfit

BINARY = ROOT.parent / "shared/data/binary"
NEW_YORK = "America/New_York"
needs_arrow = pytest.mark.skipif(not WITH_ARROW.exists(), reason="scripts/build-arrow has not been run")
needs_data = pytest.mark.skipif(not BINARY.exists(), reason="the real data is not there")


@pytest.fixture(scope="module")
def wanted(ticks_csv):
    return replayed(ticks_csv, "--fit", "ou")


@pytest.fixture(scope="module")
def table(ticks):
    return pa.Table.from_pandas(ticks)


@pytest.fixture(scope="module")
def closes(ticks):
    days = pd.bdate_range("2020-01-01", periods=400)
    return pd.DataFrame({"date": days, "close": ticks[ticks.symbol == "AAA"].price.array[:400]})


def changed(table, name, change):
    return table.set_column(table.schema.get_field_index(name), name, change(table[name]))


def cast(name, *types):
    def change(column):
        for each in types:
            column = column.cast(each)
        return column

    return lambda table: changed(table, name, change)


def as_decimals(kind):
    def change(prices):
        return pa.array([decimal.Decimal(str(price)) for price in prices.to_pylist()], kind)

    return lambda table: changed(table, "price", change)


def date_and_clock(kind):
    return lambda t: cast("time", kind)(t).append_column("date", t["time"].cast(pa.date32()))


def with_nested_columns(table):
    rows = len(table)
    cells = {"tags": [[1, 2]] * rows, "book": [{"depth": 1}] * rows, "none": [None] * rows, "odd": [True] * rows}
    return pa.table({**{name: table[name] for name in table.column_names}, **cells})


ARROW_FORMS = {
    "plain": lambda t: t,
    "small batches": lambda t: pa.RecordBatchReader.from_batches(t.schema, t.to_batches(7)),
    "a slice": lambda t: pa.concat_tables([t[-3:], t, t[:5]]).combine_chunks()[3:-5],
    "sliced structs": lambda t: pa.concat_tables([t[-3:], t]).combine_chunks().to_struct_array()[3:],
    "milliseconds in a zone": cast("time", pa.timestamp("ms", "Asia/Tokyo")),
    "a fixed offset": cast("time", pa.timestamp("ns", "+05:30")),
    "unsigned epochs": cast("time", pa.timestamp("ms"), pa.int64(), pa.uint64()),
    "decimal epochs": cast("time", pa.timestamp("ns"), pa.int64(), pa.decimal128(38, 0)),
    "date and time32": date_and_clock(pa.time32("ms")),
    "date and time64": date_and_clock(pa.time64("ns")),
    "strings": cast("symbol", pa.string()),
    "views": cast("symbol", pa.string_view()),
    "long views": cast("time", pa.string(), pa.string_view()),
    "bytes": cast("symbol", pa.binary()),
    "dictionary": cast("symbol", pa.dictionary(pa.int8(), pa.large_string())),
    "dictionary of prices": lambda t: changed(t, "price", pc.dictionary_encode),
    "runs": lambda t: changed(t, "symbol", pc.run_end_encode),
    "decimal32": as_decimals(pa.decimal32(9, 4)),
    "decimal64": as_decimals(pa.decimal64(18, 8)),
    "decimal128": as_decimals(pa.decimal128(38, 18)),
    "decimal256": as_decimals(pa.decimal256(50, 6)),
    "nested columns": with_nested_columns,
}


@pytest.mark.parametrize("form", ARROW_FORMS)
def test_arrow_in_any_form_reads_as_the_csv(table, wanted, form):
    assert_same(tickfit.replay(ARROW_FORMS[form](table), fit="ou").to_pandas(), wanted)


@pytest.mark.parametrize("kind", ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "float16", "float32"])
def test_prices_of_every_width_with_nulls(kind):
    prices = np.random.default_rng(1).integers(100, 128, 1000)
    absent = np.arange(1000) % 13 == 5
    with pytest.warns(tickfit.DataWarning, match="^77 "):
        found = tickfit.replay(pa.table({"price": pa.array(prices.astype(kind), mask=absent)}), every=1)
    assert found["last"].to_pylist() == prices[~absent].tolist()


def test_results_are_the_callers_kind_and_join_to_the_input(ticks, table, wanted):
    frame = pl.from_arrow(table).with_columns(pl.col("time").dt.convert_time_zone(NEW_YORK).dt.cast_time_unit("ms"))
    for source in (frame, frame.lazy()):
        found = tickfit.replay(source, fit="ou")
        assert_same(found.to_pandas(), wanted)
        assert found.schema["time"] == found.schema["as_of"] == frame.schema["time"]
    with duckdb.connect() as connection:
        relation = connection.from_df(ticks)
        found = tickfit.replay(relation, fit="ou")
        assert_same(found.df(), wanted)
        each_tick = tickfit.replay(relation, fit="ou", step="tick", every=1, columns="as_of,last").set_alias("found")
        joined = each_tick.join(relation.set_alias("given"), "as_of = given.time and series = symbol and last = price")
        assert joined.count("*").fetchone() == (len(ticks),)
    zoned = ticks.assign(time=ticks.time.dt.tz_localize("dateutil/Europe/Paris").dt.as_unit("ms"))
    assert tickfit.replay(zoned).time.dtype == zoned.time.dtype
    assert tickfit.replay(ticks).time.dtype == ticks.time.dtype


@pytest.mark.parametrize("read_only", [False, True])
def test_a_database_is_left_as_it_was(ticks, wanted, tmp_path, read_only):
    with duckdb.connect(tmp_path / "ticks.db") as connection:
        connection.from_df(ticks).create("trades")
    with duckdb.connect(tmp_path / "ticks.db", read_only=read_only) as connection:
        assert_same(tickfit.replay(connection.table("trades"), fit="ou").df(), wanted)
        assert connection.sql("show tables").fetchall() == [("trades",)]


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.table, duckdb.from_df])
def test_scores_and_alerts_are_the_callers_kind(ticks, convert):
    settings = {"alert": "wide: |ou.z| > 2 until 1", "sweep": {"window": ["10m", "30m"]}}
    source = convert(ticks)
    found, same = tickfit.backtest(source, **settings), tickfit.backtest(ticks, **settings)
    assert {type(found.estimates), type(found.scores), type(found.alerts)} == {type(source)}
    assert pa.table(found.scores)["overall"].to_pylist() == same.scores.overall.tolist()
    assert pa.table(found.alerts)["time"].to_pylist() == same.alerts.time.tolist()


@pytest.mark.parametrize("zone", [None, NEW_YORK, "Asia/Tokyo", "Europe/London", "dates"])
@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_daily_rows_join_on_their_own_dates(closes, zone, convert):
    source = convert(closes.assign(date=closes.date.dt.date if zone == "dates" else closes.date.dt.tz_localize(zone)))
    found, given = pa.table(tickfit.replay(source)), pa.table(source)
    assert found["as_of"].equals(given["date"])
    assert found["last"].equals(given["close"])
    assert found["time"][0] == given["date"][1]


@pytest.mark.parametrize("zone", [NEW_YORK, "Asia/Tokyo", "UTC-5"])
def test_local_dates_stay_as_they_are_in_any_zone(closes, zone):
    found = tickfit.replay(closes, zone=zone)
    assert found.as_of.equals(closes.date)
    assert found.time.equals(closes.date + pd.Timedelta(days=1))


def test_many_files_merge_as_one(ticks, wanted, tmp_path):
    paths = [tmp_path / f"{start:05}.parquet" for start in range(0, len(ticks), 6000)]
    for path in paths:
        sizes = pd.DataFrame(1, ticks.index, [f"size{n}" for n in range(300)])
        ticks.join(sizes)[int(path.stem) :][:6000].to_parquet(path)
    assert_same(tickfit.replay(paths, fit="ou"), wanted)


def test_a_session_of_ticks_has_its_local_date(ticks):
    zoned = ticks.assign(time=ticks.time.dt.tz_localize(NEW_YORK))
    assert set(tickfit.replay(zoned, step="session", zone=NEW_YORK).as_of) == {pd.Timestamp("2026-03-02", tz=NEW_YORK)}


def test_times_finer_than_the_inputs_are_not_rounded(ticks):
    coarse = pd.DataFrame(
        {"time": pd.date_range("2026-03-02", periods=900, freq="s", unit="s"), "price": ticks.price[:900]}
    )
    found = tickfit.replay(coarse, step="500ms", every=1)
    assert set(found.as_of.diff().dropna()) == {pd.Timedelta("500ms")}


def both_ways(path, **settings):
    """The package's estimates of a file, which the command must give too."""
    found = tickfit.replay(path, **settings)
    if WITH_ARROW.exists():
        assert_same(replayed(path, *(f"--{key}={value}" for key, value in settings.items()), program=WITH_ARROW), found)
    return found


SAVERS = {
    "parquet": lambda t, path: t.to_parquet(path, row_group_size=5000),
    "feather": lambda t, path: t.to_feather(path, chunksize=999),
    "unnamed times": lambda t, path: t.set_index("time").rename_axis(None).to_parquet(path),
    "row numbers": lambda t, path: t.set_axis(np.arange(len(t)) ** 2).to_parquet(path),
    "polars parquet": lambda t, path: pl.from_pandas(t).write_parquet(path),
    "polars feather": lambda t, path: pl.from_pandas(t).write_ipc(path),
    "duckdb": lambda t, path: duckdb.from_df(t).write_parquet(str(path)),
}


@pytest.mark.parametrize("saver", SAVERS)
def test_a_columnar_file_of_any_name_reads_as_the_csv(ticks, wanted, tmp_path, saver):
    SAVERS[saver](ticks, tmp_path / "ticks.bin")
    assert_same(both_ways(tmp_path / "ticks.bin", fit="ou"), wanted)


@pytest.mark.parametrize("frequency", ["D", "W", "W-FRI", "M", "Q", "Y", "h"])
def test_saved_periods_and_two_headers(closes, tmp_path, frequency):
    prices = pd.DataFrame({"AAA": closes.close[:100], "BBB": closes.close[:100] * 2})
    prices.index = pd.period_range("1990-01-01", periods=100, freq=frequency)
    bars = pd.concat({"Open": prices + 1, "Close": prices}, axis=1).swaplevel(axis=1)
    bars.to_parquet(tmp_path / "bars.parquet")
    found = both_ways(tmp_path / "bars.parquet")
    assert_same(found, tickfit.replay(bars))
    assert set(found.series) == {"AAA", "BBB"}


def test_a_dataset_keeps_its_symbols_and_its_order(ticks, wanted, tmp_path):
    names = {"AAA": "0700", "BBB": "EUR/USD", "CCC": "7"}
    for start in range(0, len(ticks), 6000):
        ticks[start : start + 6000].replace(names).to_parquet(tmp_path, partition_cols=["symbol"])
    (tmp_path / "_SUCCESS").touch()
    found = tickfit.replay(tmp_path, fit="ou").replace({"series": {new: old for old, new in names.items()}})
    assert_same(*(each.sort_values("series", kind="stable", ignore_index=True) for each in (found, wanted)))


def test_a_dataset_may_hold_symbols_as_codes_in_some_files(table, wanted, tmp_path):
    third = len(table) // 3
    for place, rows in enumerate([table[:third], table[third : 2 * third], table[2 * third :]]):
        pq.write_table(rows, tmp_path / f"{place}.parquet", use_dictionary=place != 1)
    assert_same(tickfit.replay(tmp_path, fit="ou"), wanted)


def test_a_workbook(closes, tmp_path):
    two = pd.concat([closes.assign(symbol="AAA"), closes.assign(symbol="NA")]).sort_values("date", kind="stable")
    two.to_excel(tmp_path / "one.xlsx", index=False)
    assert_same(tickfit.replay(tmp_path / "one.xlsx"), tickfit.replay(two))
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        closes.to_excel(book, sheet_name="A")
        closes.to_excel(book, sheet_name="B")
    with pytest.raises(tickfit.DataError, match=r"two\.xlsx: the workbook has the sheets 'A', 'B'"):
        tickfit.replay(tmp_path / "two.xlsx")


@pytest.mark.parametrize("damage", ["cut", "page"])
def test_a_damaged_file_is_an_error(table, tmp_path, damage):
    path = tmp_path / "ticks.parquet"
    pq.write_table(pa.concat_tables([table] * 8), path, row_group_size=len(table), write_page_checksum=True)
    data = bytearray(path.read_bytes())
    data[len(data) * 9 // 10] ^= 0xFF
    path.write_bytes(data[:5000] if damage == "cut" else data)
    with pytest.raises(tickfit.DataError, match=r"^\S*ticks\.parquet: [^\n]*\n?$"):
        tickfit.replay(path)
    if WITH_ARROW.exists():
        assert f"tickfit: {path}: " in run("replay", path, code=1, program=WITH_ARROW).stderr


def walk(first, rows):
    counts = np.arange(first, first + rows)
    prices = 100 + np.random.default_rng(first).standard_normal(rows)
    return pa.table({"time": (1_767_225_600_000 + counts).astype("datetime64[ms]"), "price": prices})


def test_no_row_is_lost_between_parts(tmp_path):
    rows = walk(0, 600_000)
    pq.write_table(rows, tmp_path / "frame.parquet", row_group_size=100_001)
    settings = {"fit": "ou", "step": "tick", "window": 300_000, "every": 50_000}
    rows.to_pandas().to_csv(tmp_path / "frame.csv", index=False)
    same = tickfit.replay(tmp_path / "frame.csv", **settings)
    assert_same(both_ways(tmp_path / "frame.parquet", **settings), same)
    assert_same(tickfit.replay(rows.to_pandas(), **settings), same)
    assert_same(tickfit.replay(rows, **settings).to_pandas(), same)


PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def test_memory_does_not_grow_with_a_parquet_file(tmp_path):
    """The longer file has 96 MB more of columns, in one row group."""
    for millions in (2, 8):
        pq.write_table(walk(0, millions * 10**6), tmp_path / f"{millions}.parquet", row_group_size=10**7)
    package = [sys.executable, "-c", "import sys, tickfit; tickfit.replay(sys.argv[1], every='1h')"]
    for program in [package, [WITH_ARROW, "replay"]][: 1 + WITH_ARROW.exists()]:
        short, long = (
            int(subprocess.check_output([sys.executable, "-c", PEAK, *program, tmp_path / f"{millions}.parquet"]))
            for millions in (2, 8)
        )
        assert long - short < 32_000  # KiB


WITHOUT_PYARROW = """
import sys
sys.modules["pyarrow"] = None
import pandas, polars, tickfit
path = sys.argv[1]
print(len(tickfit.replay(pandas.read_csv(path), fit="ou")), len(tickfit.replay(polars.read_csv(path), fit="ou")))
"""


def test_pandas_and_polars_need_no_pyarrow(ticks_csv, wanted):
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_PYARROW, ticks_csv], text=True)
    assert printed.split() == [str(len(wanted))] * 2


@needs_arrow
@pytest.mark.parametrize(("name", "read"), [("x.parquet", pd.read_parquet), ("x.feather", pd.read_feather)])
def test_the_command_writes_the_csvs_table(ticks_csv, tmp_path, name, read):
    flags = ticks_csv, "--fit", "ou", "--sweep", "window=10m,30m", "--every", 1, "--step", "250ms"
    run("replay", *flags, "-o", tmp_path / name, program=WITH_ARROW)
    assert_same(read(tmp_path / name), replayed(*flags))
    run("replay", ticks_csv, "--columns", "ou_kappa", "--symbols", "ZZZ", "-o", tmp_path / name, program=WITH_ARROW)
    assert read(tmp_path / name).to_dict("list") == {"series": [], "time": [], "ou_kappa": []}


@pytest.mark.parametrize(
    ("flag", "name", "way_out"),
    [
        ("-o", "x.parquet", "scripts/build-arrow"),
        ("-o", "x.FEATHER", "scripts/build-arrow"),
        ("-o", "x.csv.gz", "compress that"),
        ("-o", "x.xlsx", "convert that"),
        ("--scores", "x.parquet", "convert that"),
        ("--alert-log", "x.jsonl.zst", "compress that"),
        ("--report", "x.pdf", "convert that"),
    ],
)
def test_text_is_not_written_under_another_formats_name(ticks_csv, tmp_path, flag, name, way_out):
    assert way_out in run("replay", ticks_csv, flag, tmp_path / name, code=2).stderr
    assert not list(tmp_path.iterdir())


def test_columns_are_picked_in_the_given_order(ticks_csv, wanted, tmp_path):
    names = ["series", "time", "last", *wanted.filter(like="ou_kappa"), "ou_status"]
    patterns = ["last", "ou_kappa*", "time", "ou_kappa", "ou_status"]
    assert_same(tickfit.replay(ticks_csv, fit="ou", columns=patterns), wanted[names])
    assert run("replay", ticks_csv, "--columns", ",".join(patterns)).stdout.startswith(",".join(names) + "\n")
    (tmp_path / "few.toml").write_text('[replay]\ncolumns = ["last"]\n')
    assert list(tickfit.replay(ticks_csv, config=tmp_path / "few.toml")) == names[:3]
    with pytest.raises(tickfit.UsageError, match="ou_kapa: matches no column; the nearest is 'ou_kappa'"):
        tickfit.replay(ticks_csv, columns="last,ou_kapa")
    assert "--columns needs" in run("replay", ticks_csv, "--columns", "last", "--format", "jsonl", code=2).stderr


def test_the_report_is_the_commands(ticks_csv, wanted, tmp_path):
    assert_same(tickfit.replay(ticks_csv, fit="ou", report=tmp_path / "package.html"), wanted)
    run("replay", ticks_csv, "--fit", "ou", "--report", tmp_path / "command.html")
    assert (tmp_path / "package.html").read_bytes() == (tmp_path / "command.html").read_bytes()


def test_nanoseconds_as_floats(ticks):
    times = pd.date_range("2026-01-05 14:30", periods=600, freq="s", unit="ns")
    found = tickfit.replay(pd.DataFrame({"time": times.asi8.astype(float), "price": ticks.price[:600]}), window="all")
    assert (found.ou_n.iloc[-1], found.time.iloc[-1].time()) == (600, datetime.time(14, 39, 59))


def test_masked_and_missing_values_are_left_out(ticks):
    prices = ticks.price[:600].tolist()
    with pytest.warns(tickfit.DataWarning, match="^1 "):
        assert tickfit.fit(np.ma.masked_values([*prices, -999.0], -999.0)) == tickfit.fit(prices)
    legs = pd.DataFrame({"a": [*prices, None], "b": [None, *prices[::-1]]})
    with pytest.warns(tickfit.DataWarning):
        assert tickfit.fit(legs.astype("Float64"), "linear") == tickfit.fit(legs.to_numpy(), "linear")


@needs_data
@pytest.mark.filterwarnings("ignore::tickfit.DataWarning")
@pytest.mark.parametrize(
    ("name", "read"),
    [("nautilus-btcusdt-trades.parquet", pd.read_parquet), ("freqtrade-XRP_ETH-5m.feather", pd.read_feather)],
)
def test_real_columnar_files(tmp_path, name, read):
    copy = tmp_path / "copy.csv"
    read(BINARY / name).to_csv(copy, index=False)
    assert_same(both_ways(BINARY / name, name="X"), replayed(copy, "--name", "X"))


@needs_data
@pytest.mark.filterwarnings("ignore::tickfit.DataWarning")
def test_a_real_workbook():
    found, sheet = tickfit.replay(BINARY / "SPX.xlsx"), pd.read_excel(BINARY / "SPX.xlsx", na_values="-")
    for name in ("IBOV", "S&P 500"):
        rows = found[found.series == name]
        assert dict(zip(rows.as_of, rows["last"], strict=True)) == sheet.set_index("Data")[name].dropna().to_dict()
