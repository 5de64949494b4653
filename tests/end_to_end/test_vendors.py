"""No file is misread in silence: a vendor's is recognised, a guess is checked, and what is left out is named."""

import datetime as dt
import json
import random

import pytest
from harness import ROOT, START, replay, tickfit

VENDORS = ROOT / "tests/vendors"
OPEN = "2026-01-05T14:30:00"


def inspect(*args):
    return json.loads(tickfit("inspect", *args, "--format", "json").stdout)


def ticks_in(*args):
    return {name: held["ticks"] for name, held in inspect(*args)["series"].items()}


def write(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]).lstrip("\n") + "\n")
    return path


def walk(count, start, seed=1):
    rng = random.Random(seed)
    return [start := round(start + rng.choice((-0.01, 0.01)), 2) for _ in range(count)]


def day(number):
    return dt.date(2020, 1, 1) + dt.timedelta(number)


# The files, their layout, and for each series its ticks, first time and range of prices.
RECOGNISED = [
    ("polygon-days/*", "polygon-bars", {"AAA": (16, OPEN + "Z", 50.01, 60.08)}),
    ("polygon-minute-aggs.csv", "polygon-bars", dict.fromkeys(["AAA", "BBB"], (8, OPEN + "Z", 50, 50.04))),
    ("databento-mbo.csv", "databento-mbo", {"ABC": (2, "2026-01-05T14:30:03Z", 49.99, 50.01)}),
    ("databento-mbp1-raw.csv", "databento", {"ABC": (11, OPEN + "Z", 50.01, 50.05)}),
    ("databento-bbo-1s.csv", "databento-bbo", {"ABC": (12, "2026-01-05T14:30:01Z", 50.01, 51.11)}),
    ("databento-trades-two-venues.csv", "databento", {"ABC": (12, OPEN + "Z", 50, 50.04)}),
    ("databento-ohlcv-1m-sparse.csv", "databento-bars", {"ABC": (10, OPEN + "Z", 50, 50.04)}),
    ("tardis-quotes-empty-side.csv", "tardis", {"ABC-C": (2, OPEN + "Z", 7.05, 8.05)}),
    ("tardis-book_snapshot_5.csv", "tardis-book", {"ABC-PERP": (8, OPEN + "Z", 50, 50.04)}),
    ("ib-minus-one.csv", None, {"ib-minus-one": (7, OPEN + "Z", 50.01, 50.05)}),
    ("alpaca-trades.jsonl", "alpaca", {"alpaca-trades": (12, OPEN + "Z", 50, 50.04)}),
    ("binance-24hrTicker.jsonl", "binance-ws-ticker", {"ABCUSDT": (8, OPEN + "Z", 50, 50.04)}),
    ("binance-futures-trade.jsonl", "binance-ws", {"ABCUSDT": (2, OPEN + "Z", 50, 50.01)}),
    ("binance-kline.jsonl", "binance-ws-klines", {"ABCUSDT": (8, OPEN + "Z", 50, 50.04)}),
    ("mt5-copy_ticks.csv", None, {"mt5-copy_ticks": (12, OPEN + "Z", 50.01, 50.05)}),
    ("mt5/*M1*", "mt5", {"ABCDEF_M1": (16, "2026-01-05T09:30:00Z", 50, 50.04)}),
    ("mt5/*Daily*", "mt5", {"ABCDEF_Daily": (8, "2026-01-05T00:00:00Z", 50, 50.04)}),
    ("EQY*", "taq", {"ABC": (8, "2026-01-05T15:00:58.125Z", 50, 50.04)}),
    (
        "taq-wrds-suffix.csv",
        "taq-wrds",
        {"ABC.A": (6, OPEN + ".100Z", 75000, 75060), "ABC.B": (6, OPEN + ".200Z", 50, 50.04)},
    ),
    ("dukascopy*", "dukascopy", {"dukascopy-jforex-eet": (8, OPEN + ".125Z", 50.01, 50.05)}),
    (
        "cryptofeed-1.9.log",
        "cryptofeed",
        {"ABC-USD.ONE": (4, OPEN + "Z", 50, 50.04), "ABC-USD.TWO": (4, OPEN + ".500Z", 55, 55.04)},
    ),
    (
        "coinbase-advanced-trades.jsonl",
        "coinbase-advanced",
        {"XYZ-USD": (6, OPEN + ".300Z", 50, 50.04), "ABC-USD": (12, OPEN + ".100Z", 50, 50.04)},
    ),
    ("histdata-csv-only/*", "histdata-bars", {"ABCDEF": (8, OPEN + "Z", 1.5, 1.5004)}),
    ("json-big-integer.jsonl", None, {"json-big-integer": (8, OPEN + "Z", 50, 50.04)}),
    ("json-nan.jsonl", None, {"json-nan": (8, OPEN + "Z", 50, 50.04)}),
]


@pytest.mark.parametrize(("files", "layout", "wanted"), RECOGNISED, ids=[case[0] for case in RECOGNISED])
def test_a_vendors_file_needs_no_flag(files, layout, wanted):
    report = inspect(*sorted(VENDORS.glob(files)))
    assert report["files"][0].get("layout") == layout
    assert set(report["series"]) == set(wanted)
    for name, (ticks, first, lowest, highest) in wanted.items():
        held = report["series"][name]
        assert (held["ticks"], held["first_time"], held["late"], held["malformed"]) == (ticks, first, 0, 0)
        assert (held["min_price"], held["max_price"]) == pytest.approx((lowest, highest))


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("_", " ").title().replace("Abc", "ABC"),
        lambda text: text.replace(",", ";").replace("0000000;", "0.000.000;").replace(";50", ";50.") + "Total\n",
    ],
    ids=["header in words", "grouped thousands and a last line"],
)
def test_a_vendors_file_is_known_after_a_spreadsheet_has_saved_it(tmp_path, resave):
    header = "ts_recv,ts_event,rtype,action,bid_px_00,ask_px_00,symbol"
    rows = [
        (f"2026-01-05 14:30:0{i}.5", f"2026-01-05 14:30:0{i}", 1, "A", 50010000000, 50030000000, "ABC")
        for i in range(9)
    ]
    path = write(tmp_path / "a.csv", header, rows)
    wanted = inspect(path)["series"]
    path.write_text(resave(path.read_text()))
    assert wanted["ABC"]["first_price"] == 50.02
    assert inspect(path)["series"] == wanted


def test_files_of_one_name_whose_folders_name_their_symbols():
    assert ticks_in(*sorted(VENDORS.glob("lean/*/*.zip")), "--layout", "lean") == {"abcusd": 8, "xyzusd": 8}


@pytest.mark.parametrize(
    "stamp", ["2026-01-0{}", "2026010{}0930", "2026.01.0{}_09.30", "0{}.01.2026", "2026010{}T093000"]
)
def test_dates_in_names_do_not_split_a_series(tmp_path, stamp):
    for part in (5, 6):
        write(tmp_path / f"ABC_{stamp.format(part)}.csv", "time,price", [(START + 99 * part + i, 5) for i in range(3)])
    assert ticks_in(*sorted(tmp_path.iterdir())) == {"ABC": 6}


@pytest.mark.parametrize(
    ("files", "known"),
    [
        ("binance-1d/*", "2026-01-08T00:00:00Z"),
        ("ABCUSDT-1d-2026-01.csv", "2026-01-08T00:00:00Z"),
        ("ABCUSDT-1mo-2025.csv", "2025-09-01T00:00:00Z"),
        ("databento-ohlcv-1m-sparse.csv", "2026-01-05T16:12:00Z"),
    ],
)
def test_a_close_is_known_when_its_bar_ends(files, known):
    last = replay(*sorted(VENDORS.glob(files)), "--fit", "ou")[-1]
    assert abs(dt.datetime.fromisoformat(last["time"]) - dt.datetime.fromisoformat(known)) < dt.timedelta(seconds=1)


def test_uneven_bars_are_used_as_stamped_or_at_their_own_ends(tmp_path):
    ends = [START + 0.125 + i * i for i in range(1, 40)]
    rows = [(end - 0.5, end, 5, price) for end, price in zip(ends, walk(39, 50), strict=True)]
    for header in ("id,date_time,open,close", "open_time,close_time,open,close"):
        assert replay(write(tmp_path / "a.csv", header, rows))[-1]["time"] == "2026-01-01T10:25:21.125Z"


def test_a_file_for_each_day_of_daily_bars(tmp_path):
    for i in range(3):
        midnight = int(dt.datetime(2026, 1, 5 + i, 5, tzinfo=dt.UTC).timestamp()) * 10**9
        rows = [(name, 9, 5, 50 + i, midnight) for name in "AB"]
        write(tmp_path / f"2026-01-0{5 + i}.csv", "ticker,volume,open,close,window_start", rows)
    last = replay(*sorted(tmp_path.iterdir()), "--fit", "ou")[-1]
    assert (last["unit"], last["n"], last["as_of"]) == ("day", 3, "2026-01-07T00:00:00Z")


MOVING = walk(60, 50)
TIMES = range(START, START + 60)
GUESSES = {  # the header, a row from its number, time and price, and the columns that must be read
    "yesterday's close": (
        "time,bid,ask,open,close",
        lambda i, t, p: (t, p, p + 1, 49, 48),
        "price = mid of bid and ask",
    ),
    "close beside last": ("time,last,close", lambda i, t, p: (t, p, 48), "price = last"),
    "unnamed clock": ("when,price", lambda i, t, p: (t * 1000, p), "time = when"),
    "unnamed dates": ("ymd,price", lambda i, t, p: (f"{day(i):%Y%m%d}", p), "time = ymd"),
    "an id like a time": ("trade_id,when,price", lambda i, t, p: (10**9 + i, t, p), "time = when"),
    "finer than the date": ("date,stamp,price", lambda i, t, p: ("2026-01-01", t, p), "time = stamp"),
    "unsorted clock": ("timestamp,received,price", lambda i, t, p: (t - i % 3 * 2, t, p), "time = received"),
    "an expiry": ("time,expiry,price", lambda i, t, p: (t, "2026-03-20", p), "time = time"),
    "a size called s": ("t,s,p", lambda i, t, p: (t, i % 3 + 1, p), "time = t, price = p"),
    "numbered stocks": ("time,code,price", lambda i, t, p: (t, 7203 + i % 2, p), "symbol = code"),
    "a ticker MID": ("Date,AAA,MID", lambda i, t, p: (day(i), p, 2 * p), "price = AAA | MID"),
    "tickers DT, COIN": ("Date,A,B,DT,COIN", lambda i, t, p: (day(i), p, p, p, p), "price = A | B | DT | COIN"),
    "fields in capitals": ("Date,BID,ASK,SPRD", lambda i, t, p: (day(i), p, p + 1, 1), "mid of BID and ASK"),
    "bounce by side": ("time,symbol,taker_side,price", lambda i, t, p: (t, "A", "BS"[i % 2], 5 + i % 2), "= price"),
}


@pytest.mark.parametrize("case", GUESSES)
def test_a_guess_from_names_is_checked_against_the_data(tmp_path, case):
    header, row, wanted = GUESSES[case]
    path = write(tmp_path / "a.csv", header, map(row, range(60), TIMES, MOVING))
    assert wanted in inspect(path)["files"][0]["columns"]


REFUSED = {
    "two clocks": ("a,b,price", lambda i, t, p: (t, t + 1, p), "give --time"),
    "packed clock": ("time,price", lambda i, t, p: (f"1000{i:02}125000000", p), "time-of-day"),
    "vague zone": ("Time (EST),price", lambda i, t, p: (f"2026-01-01 09:30:{i:02}", p), "give --zone"),
    "orders": ("time,action,price", lambda i, t, p: (t, ("add", "cancel", "trade")[i % 3], p), "--where action="),
    "book updates": ("time,side,price,update_type", lambda i, t, p: (t, "b", p, "set"), "changes to a book"),
    "two venues": ("time,symbol,exchange,price", lambda i, t, p: (t, "A", "XY"[i % 2], p + i % 2), "--venue 3"),
    "a share and a bond": (
        "SYMBOL,SERIES,CLOSE,DATE",
        lambda i, t, p: ("A", ("EQ", "N1")[i % 2], p * 9 ** (i % 2), day(i // 2)),
        "--venue 2",
    ),
    "two closes": ("Date,Close,Close", lambda i, t, p: (day(i), p, p), "two columns are headed"),
    "two bars": ("time,open,close", lambda i, t, p: (START + i // 2 * 60, p, p + i % 2), "several prices"),
    "Tardis updates": (
        "exchange,symbol,local_timestamp,is_snapshot,price",
        lambda i, t, p: ("x", "A", t, "false", p),
        "book_snapshot_5",
    ),
    "Databento statistics": ("ts_event,rtype,price,stat_type", lambda i, t, p: (t, 24, p, 1), "mbp-1"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_two_readings_are_refused_with_the_way_out(tmp_path, case):
    header, row, message = REFUSED[case]
    path = write(tmp_path / "a.csv", header, map(row, range(60), TIMES, MOVING))
    assert message in tickfit("inspect", path, code=1).stderr


def test_the_flags_that_refusals_name(tmp_path):
    def saved(case):
        return write(tmp_path / "a.csv", REFUSED[case][0], map(REFUSED[case][1], range(60), TIMES, MOVING))

    assert ticks_in(saved("orders"), "--where", "action=trade") == {"a": 20}
    assert ticks_in(saved("a share and a bond"), "--venue", "SERIES") == {"A.EQ": 30, "A.N1": 30}
    assert ticks_in(saved("two bars"), "--name", "X") == {"X": 60}
    assert ticks_in(saved("Databento statistics"), "--layout", "none") == {"a": 60}


def test_a_second_series_that_begins_late_is_not_interleaved(tmp_path):
    rows = [(day(i), "A", 5) for i in range(3000)] + [(day(3000 + i // 2), "A", 5 + i % 2) for i in range(20)]
    assert (
        "A has several prices" in tickfit("replay", write(tmp_path / "a.csv", "date,symbol,close", rows), code=1).stderr
    )
    assert "A has two prices" in tickfit("replay", write(tmp_path / "a.csv", "date,symbol,close", rows[:3002])).stderr


def test_files_that_share_a_header_are_one_series_only_if_they_are_its_parts(tmp_path):
    def saved(name, header, first, seed):
        return write(
            tmp_path / name, f"date,{header}", zip(map(day, range(first, 999)), walk(60, 50, seed), strict=False)
        )

    assert ticks_in(saved("spx.csv", "rk", 0, 1), saved("ftse.csv", "rk", 99, 2)) == {"spx": 60, "ftse": 60}
    assert ticks_in(saved("spx.csv", "RV", 0, 1), saved("ftse.csv", "RV", 0, 2)) == {"spx": 60, "ftse": 60}
    assert ticks_in(saved("spx-1.csv", "rk", 0, 1), saved("spx-2.csv", "rk", 99, 2)) == {"rk": 120}
    assert ticks_in(saved("old.csv", "DTB3", 0, 1), saved("new.csv", "DTB3", 99, 2)) == {"DTB3": 120}
    clash = saved("spx.csv", "rk", 0, 1), saved("ftse.csv", "rk", 0, 2), "--name", "X"
    assert "[[inputs]]" in tickfit("inspect", *clash, code=1).stderr


def test_untimed_files_are_never_merged_into_one_series(tmp_path):
    files = [write(tmp_path / f"{name}.csv", "symbol,price", [("A", p) for p in MOVING]) for name in "ab"]
    assert "has no times" in tickfit("inspect", *files, code=1).stderr
    files = [write(tmp_path / f"{name}.csv", "price", zip(MOVING)) for name in "ab"]
    assert ticks_in(*files) == {"a": 60, "b": 60}


def test_a_stock_that_lists_late_is_kept(tmp_path):
    rows = [(day(i), 5, 7 if i >= 2100 else "") for i in range(2300)]
    assert ticks_in(write(tmp_path / "a.csv", "Date,OLD,NEW", rows)) == {"OLD": 2300, "NEW": 200}


def test_securities_side_by_side_keep_their_names_and_dates(tmp_path):
    header = ",AAA US Equity,BBB LN Equity\n,Last Price,Last Price\nDates,PX_LAST,PX_LAST"
    path = write(tmp_path / "a.csv", header, [(day(i), p, 2 * p) for i, p in enumerate(MOVING)])
    assert ticks_in(path) == {"AAA US Equity": 60, "BBB LN Equity": 60}
    rows = [(day(i), p, *((day(i + 9), 2 * p) if i < 20 else ("", ""))) for i, p in enumerate(MOVING)]
    for header in ("Date,AAA,Date,BBB", "AAA,,BBB,\nDate,PX_LAST,Date,PX_LAST"):
        report = inspect(write(path, header, rows))
        found = {name: (held["ticks"], held["first_time"][:10]) for name, held in report["series"].items()}
        assert found == {"AAA": (60, "2020-01-01"), "BBB": (20, "2020-01-10")}
        assert "malformed" not in report["files"][0]


def test_minus_one_is_a_quote_only_of_what_trades_below_zero(tmp_path):
    rows = [(START + i, bid, bid + 0.25) for i, bid in enumerate([-1.5, -1, -0.25, 0, 0.5])]
    assert ticks_in(write(tmp_path / "a.csv", "time,bid,ask", rows)) == {"a": 5}


def test_every_element_of_an_array_of_trades_is_read_and_a_book_is_not(tmp_path):
    path = tmp_path / "a.jsonl"
    trades = [{"ts": t, "data": [{"s": "A", "T": t - 0.5 * i, "p": 5} for i in range(2)]} for t in TIMES]
    path.write_text("\n".join(map(json.dumps, trades)))
    assert (ticks_in(path), ticks_in(path, "--time", "/ts", "--price", "/data/0/p")) == ({"A": 120}, {"A": 60})
    path.write_text("\n".join(json.dumps({"ts": t, "bids": [{"price": 5}, {"price": 4}]}) for t in TIMES))
    assert "--bid and --ask" in tickfit("inspect", path, code=1).stderr


def test_bars_as_arrays_are_read_only_in_ccxts_order(tmp_path):
    path = tmp_path / "a.json"
    path.write_text(json.dumps([[t * 1000, p, p + 1, p - 1, p, 9] for t, p in zip(TIMES, MOVING, strict=True)]))
    assert inspect(path)["series"]["a"]["last_price"] == MOVING[-1]
    path.write_text(json.dumps([[t * 1000, p, p, p + 1, p - 1, 9] for t, p in zip(TIMES, MOVING, strict=True)]))
    assert "not a bar's close" in tickfit("inspect", path, code=1).stderr


def test_unused_columns_are_named():
    assert (
        "not used: volume, open, high, low, transactions\n"
        in tickfit("replay", VENDORS / "polygon-minute-aggs.csv").stderr
    )


@pytest.mark.parametrize("symbol", ["@ES", "'=A", "'B"])
def test_a_symbol_that_looks_like_a_formula_reads_back(tmp_path, symbol):
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"time": t, "symbol": symbol, "price": 5}) for t in TIMES))
    tickfit("replay", tmp_path / "in.jsonl", "-o", tmp_path / "out.csv")
    assert set(ticks_in(tmp_path / "out.csv", "--price", "last")) == {symbol}
