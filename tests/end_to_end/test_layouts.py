"""Vendors' files and other people's feeds, read as they are."""

import datetime as dt
import json
import re
import resource
import subprocess

import pytest
import zmq
from harness import DATA, ROOT, START, TICKFIT, free_endpoint, json_tick, needs_data, replay, tickfit
from test_vendors import RECOGNISED

FLAGS = {
    "binance-klines-BTC": "--layout binance-klines",
    "binance-klines-DOGE": "--layout binance-klines",
    "binance-aggtrades": "--layout binance-aggtrades",
    "binance-spot-ws": "--layout binance-ws",
    "binance-coinm-ws": "--layout binance-ws",
    "binance-futures-ws": "--layout binance-ws",
    "coinbase": "--layout coinbase-ws",
    "bitcoincharts": "--layout time-price",
    "lobster": "--layout lobster",
    "histdata": "--layout histdata",
    "lean-fxcm": "--layout lean --zone UTC-5",
    "lean-oanda": "--layout lean",
    "mt5-US500": "--layout mt5-json",
    "taq": "--zone America/New_York",
    "trades-ETF": "--zone America/New_York",
}
EXPECTED = json.loads((DATA / "expected.json").read_text())["files"] if DATA.is_dir() else {"absent": {}}


def inspect(*args):
    return json.loads(tickfit("inspect", *args, "--format", "json").stdout)


def nanoseconds(text):
    whole, _, fraction = text.rstrip("Z").partition(".")
    return int(dt.datetime.fromisoformat(whole + "Z").timestamp()) * 10**9 + int(fraction.ljust(9, "0"))


@needs_data
@pytest.mark.parametrize("file", [name for name in EXPECTED if "orderbook" not in name])
def test_real_files_read_as_pandas_read_them(file):
    flags = next((flags for start, flags in FLAGS.items() if file.startswith(start)), "").split()
    report = inspect(DATA / file, *flags)
    found = report["series"]
    expected = EXPECTED[file]["series"]
    assert len(found) == len(expected)
    for name, truth in expected.items():
        ours = re.sub(" .*", "", name.replace(" bookTicker", ".quote"))
        held = found[ours] if len(found) > 1 else next(iter(found.values()))
        assert held["ticks"] + report["files"][0].get("no_trades", 0) == truth["usable_prices"]
        assert nanoseconds(held["first_time"]) == truth["first_ts_ns"]
        assert nanoseconds(held["last_time"]) == truth["last_ts_ns"]
        assert (held["first_price"], held["last_price"]) == pytest.approx((truth["first_price"], truth["last_price"]))
        assert (held["equal_times"], held["nonpositive"]) == (truth["equal_timestamps"], truth["nonpositive_prices"])
        assert held["longest_gap"] == pytest.approx(truth["longest_gap_s"] or 0, abs=1e-3)
        if truth["tick_size"]:  # a mid moves in halves
            assert round(truth["tick_size"] / held["price_step"], 6) in (1, 2)
    tickfit("replay", DATA / file, *flags)


SPECIMENS = {
    "binance-klines": ("ABCUSDT-1m-2026-01-01.csv", "1767261600000,1,3,1,2.5,9,1767261659999,1,1,1,1,0", "ABCUSDT"),
    "binance-trades": ("ABCUSDT-trades-2026-01.csv", "7,2.5,1,2.5,1767261600000000,True,True", "ABCUSDT"),
    "binance-aggtrades": ("ABCUSDT-aggTrades-2026-01.csv", "7,2.5,1,8,9,1767261600000,True,True", "ABCUSDT"),
    "binance-ws": ("log", '{"e":"trade","s":"ABC","p":"2.5","t":5,"T":1767261600000}', "ABC"),
    "coinbase-ws": (
        "log",
        '1.5: {"type":"match","product_id":"A-B","price":"2.5","time":"2026-01-01T10:00:00Z"}',
        "A-B",
    ),
    "cryptofeed": ("log", 'trades {"exchange":"X","symbol":"A-B","price":2.5,"timestamp":1767261600.0}', "A-B.X"),
    "histdata": ("DAT_ASCII_ABCDEF_T_202601.csv", "20260101 050000000,2,3,0", "ABCDEF"),
    "histdata-bars": ("DAT_ASCII_ABCDEF_M1_2026.csv", "20260101 050000;1;3;1;2.5;0", "ABCDEF"),
    "lean": ("abcdef/20260101_quote.csv", "36000000,2,3", "abcdef"),
    "lobster": ("ABC_2026-01-01_1_2_message_1.csv", "17999,1,1,1,99,1\n18000.0,4,1,1,25000,1", "ABC"),
    "mt5": (
        "ABC.csv",
        "<DATE>\t<TIME>\t<BID>\t<ASK>\t<LAST>\n2026.01.01\t09:00:00\t2\t\t\n2026.01.01\t10:00:00\t\t3\t",
        "ABC",
    ),
    "mt5-json": (
        "log",
        '{"type":"hello","symbol":"ABC","server_utc_offset_s":3600}\n{"type":"tick","time_ms":1767265200000,"bid":2,"ask":3}',
        "ABC",
    ),
    "alpaca-ws": ("log", '[{"T":"q","S":"ABC","bp":2,"ap":3,"t":"2026-01-01T10:00:00Z"}]\n[{"T":"x"}]', "ABC.quote"),
    "ccxt": ("abc.json", "[[1767261600000,2,3,1,2.5,9]]", "abc"),
    "ib": ("abc.csv", "date,close,barCount\n1767261540,-1,0\n1767261600,2.5,4", "abc"),
    "polygon": ("a.csv", "ticker,participant_timestamp,price,sip_timestamp\nA,1767261599000,2.5,1767261600000", "A"),
    "taq-quotes": ("q_20260101", "Time|Exchange|Symbol|Bid_Price|Offer_Price\n050000000000000|N|A|2|3", "A.N"),
    "taq-nbbo": (
        "nbbo_20260101",
        "Time|Exchange|Symbol|Bid_Price|Offer_Price|Best_Bid_Price|Best_Offer_Price\n050000000000000|N|A|1|9|2|3",
        "A",
    ),
    "time-price": ("abc.csv", "1767261600,2.5,77", "abc"),
}


@pytest.mark.parametrize("layout", SPECIMENS)
def test_each_layout_reads_its_specimen_and_so_does_a_copy_of_it(tmp_path, layout):
    name, text, symbol = SPECIMENS[layout]
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text + "\n")
    found = inspect(path, "--layout", layout)["series"]
    assert {name: (held["first_time"], held["first_price"]) for name, held in found.items()} == {
        symbol: ("2026-01-01T10:00:00Z", 2.5)
    }
    if layout not in ("lean", "time-price"):  # Nothing tells those from other files.
        assert inspect(path)["files"][0]["layout"] == layout
    (tmp_path / "mine.toml").write_text(tickfit("layouts", layout).stdout)
    assert inspect(path, "--layout", tmp_path / "mine.toml")["series"] == found


def test_every_layout_is_tested_and_in_the_manual():
    names = {line.split()[0] for line in tickfit("layouts").stdout.splitlines()}
    refused = {"databento-other", "tardis-updates"}
    assert names == {*SPECIMENS, "dwx", *refused, *(layout for _, layout, _ in RECOGNISED if layout)}
    manual = (ROOT / "docs/files.md").read_text()
    assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    ("layout", "message"),
    [("binance-trades", "is not the file's"), ("binance-klines", "12 columns"), ("coinbase-ws", "no row")],
)
def test_the_wrong_layout_is_refused(tmp_path, layout, message):
    (tmp_path / "a.csv").write_text(SPECIMENS["binance-aggtrades"][1])
    assert message in tickfit("inspect", tmp_path / "a.csv", "--layout", layout, code=1).stderr


@pytest.mark.parametrize("layout", ["binance-ws", "mt5-json"])
def test_json_that_would_be_misread_asks_for_its_layout(tmp_path, layout):
    (tmp_path / "log").write_text(SPECIMENS[layout][1])
    assert layout in tickfit("inspect", tmp_path / "log", "--layout", "none", code=1).stderr


def test_json_lines_give_the_estimates_of_the_same_csv(simulated, tmp_path):
    rows = [line.split(",") for line in simulated.read_text().splitlines()[1:]]
    path = tmp_path / "ticks.jsonl"
    path.write_text(
        "".join(json.dumps({"ts": t, "Ticker": s, "last": {"px": float(p), "n": 1}}) + "\n" for t, s, p in rows)
    )
    assert replay(path) == replay(simulated)
    path.write_text("".join(json.dumps([s, {"a": p}, t]) + "\n" for t, s, p in rows))
    assert replay(path, "--symbol", "/0", "--price", "/1/a", "--time", "/2") == replay(simulated)


def test_inspect_shows_how_a_file_is_read_and_what_is_skipped(tmp_path):
    rows = ["13.01.2024 09:30:00;A;1,00;1,02", "13.01.2024 09:30:02;A;1,00;1,04", "13.01.2024 09:30:01;A;1,10;1,04"]
    rows += ["13.01.2024 09:31:02;A;0;1,04", "13.01.2024 09:31:03;A;x;1,04"]
    (tmp_path / "q.csv").write_text("\n".join(["Quotes", "Time;Ticker;Bid;Ask", *rows]))
    shown = tickfit("inspect", tmp_path / "q.csv", "--zone", "Europe/Berlin").stdout
    for words in ["decimal comma, data from line 3", "mid of Bid and Ask", "day first", "Europe/Berlin", "q.csv:7"]:
        assert words in shown
    assert re.search(
        r"A +2024-01-13 08:30:00 .* 3 +2s .* 0.01 .*1 malformed, 1 with no price, 1 late, 1 crossed", shown
    )


def cryptofeed_message(kind, **fields):
    body = {"exchange": "KRAKEN", "symbol": "ETH-USD", "timestamp": START + 0.125, **fields}
    return [f"KRAKEN-{kind}-ETH-USD {json.dumps(body)}"]


TWO_FRAMES = 'symbol = "/symbol"\nprice = "/ltp"\ntime = "/ltt"\nwhere = { topic = "*_LTP" }'
PUSHED = """
socket = "pull"
where = { "/timeframe" = "TICK" }
symbol = "/symbol"
time = "/data/0"
bid = "/data/1"
ask = "/data/2"
"""
FEEDS = {  # the layout, whether the publisher binds, its messages, and the last price of each series
    "cryptofeed": (
        None,
        False,
        [
            cryptofeed_message("trades", price=2310.5, amount=0.4, type=None),
            cryptofeed_message("ticker", bid="2310", ask="2312"),
            cryptofeed_message("liquidations", price=1),
        ],
        {"ETH-USD.KRAKEN", "ETH-USD.KRAKEN.quote"},
    ),
    "dwx": (
        None,
        True,
        [["GBPUSD:|:1.27;1.28"], ["EURUSD 1.1;1.2"], ["GBPUSD_M1:|:1;2;3;4;5;6;7;8"]],
        {"GBPUSD", "EURUSD"},
    ),
    "two frames": (TWO_FRAMES, True, [["NSE_INFY_LTP", '{"symbol":"INFY","ltp":1612.4}'], ["ORDERS", "{}"]], {"INFY"}),
    "push": (
        PUSHED,
        True,
        [['{"symbol":"USDJPY","timeframe":"TICK","data":[1767261600125,151.2,151.3]}'], ["{}"]],
        {"USDJPY"},
    ),
    "plain": (
        'topic_separator = " "\nsymbol = "topic"\nprice = 1\ncomments = "#"',
        True,
        [["ACME 101.37\n"], ["# hi"]],
        {"ACME"},
    ),
}


@pytest.mark.parametrize("kind", FEEDS)
def test_foreign_feeds_drive_the_daemon(bus, tmp_path, kind):
    toml, publisher_binds, messages, series = FEEDS[kind]
    if toml:
        (tmp_path / "feed.toml").write_text(toml)
    feed = free_endpoint()
    flags = ["--layout", tmp_path / "feed.toml" if toml else kind, "--step", "tick", "--every", 1, "--fit", "ou"]
    reader = bus.reader(bus.daemon("--feed" if publisher_binds else "--feed-bind", feed, *flags))
    if kind == "push":
        publisher = bus.socket(zmq.PUSH)
        publisher.bind(feed)
    else:
        publisher = bus.publisher(feed, b"", bind=publisher_binds)
    for frames in messages * 3:
        publisher.send_multipart([frame.encode() for frame in frames])
    status = reader.status(lambda status: status["messages"] == 3 * len(messages))
    assert (status["ticks"], status["other"], status["malformed"]) == (3 * len(series), 3, 0)
    assert {estimate["series"] for estimate in reader.estimates()} == series


def test_one_daemon_spreads_two_feeds_and_asks_only_for_its_symbols(bus, tmp_path):
    native, dwx = free_endpoint(), free_endpoint()
    (tmp_path / "two.toml").write_text(f"""
        symbols = ["X*"]
        step = "tick"
        every = 1
        [[feeds]]
        feed = "{native}"
        [[feeds]]
        feed = "{dwx}"
        layout = "dwx"
        suffix = ".mt"
        [spreads.gap]
        legs = ["EURUSD", "EURUSD.mt"]
        weights = [1, -1]
    """)
    reader = bus.reader(bus.daemon("-c", tmp_path / "two.toml"))
    publishers = {}
    native_topics = {b"recording ", b"batch.", b"tick.X", b"tick.EURUSD", b"adjust.X", b"adjust.EURUSD"}
    for endpoint, wanted in [(native, native_topics), (dwx, {b"X", b"EURUSD", b"adjust."})]:
        publishers[endpoint] = bus.socket(zmq.XPUB)
        publishers[endpoint].bind(endpoint)
        asked = {publishers[endpoint].recv()[1:] for _ in range(len(wanted) + (endpoint == native))}
        assert {re.sub(rb"(?<=recording ).*", b"", topic) for topic in asked} == wanted
    for sent in range(1, 4):
        for symbol in ("EURUSD", "EURUSDX", "OTHER"):
            publishers[native].send(json_tick(symbol, price=1.5))
        publishers[dwx].send(b"EURUSD:|:1;2")
        status = reader.status(lambda status, sent=sent: status["ticks"] == 3 * sent)
    assert (status["unwanted"], status["series"]) == (3, 1)
    assert {estimate["series"] for estimate in reader.estimates()} == {"gap"}


SANITIZED = "sanitize" in TICKFIT


@pytest.mark.skipif(SANITIZED, reason="a sanitizer needs more address space than the cap")
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda: "time,price\n1,1\n" + "9" * 2**26, "longer than the limit"),
        (lambda: "time,price\n" + "," * 2**22 + "1\n", "no row"),
        (lambda: '{"price":1,"a":' + "[" * 10**6 + "]" * 10**6 + "}\n", "no row"),
        (lambda: "time,symbol,price\n1," + "S" * 129 + ",1\n", "1 to 128 bytes"),
        (lambda: "time,symbol,price\n" + "".join(f"{i},S{i},1\n" for i in range(10**6)), "more than 10,000 symbols"),
    ],
    ids=["line", "columns", "nesting", "symbol", "series"],
)
def test_limits_refuse_under_a_memory_cap(tmp_path, text, message):
    (tmp_path / "big").write_text(text())
    done = subprocess.run(
        [TICKFIT, "replay", tmp_path / "big"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (300 * 2**20,) * 2),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1
    assert message in done.stderr
