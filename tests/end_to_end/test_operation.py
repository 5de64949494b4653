"""The daemon over weeks: threads, reloads, silent and expiring symbols, late readers and overload."""

import json
import random
import signal
import struct

import pytest
from harness import START, free_endpoint, json_tick, tickfit


def started(bus, *flags):
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, *flags)
    return daemon, bus.reader(daemon), bus.publisher(feed)


def send_walks(publisher, symbols, seconds):
    for second in seconds:
        for symbol in symbols:
            price = 100 + random.Random(f"{symbol}{second}").random()
            publisher.send(json_tick(symbol, time=START + second, price=price))


def by_series(payloads):
    found = {}
    for payload in payloads:
        found.setdefault(json.loads(payload)["series"], []).append(payload)
    return found


@pytest.mark.threaded
@pytest.mark.parametrize("threads", [2, 5])
def test_threads_give_each_series_the_bytes_of_a_replay(bus, tmp_path, threads):
    path = tmp_path / "legs.csv"
    drift = ",".join(str(-0.05 * (row == column)) for row in range(6) for column in range(6))
    tickfit("simulate", "linear", f"--drift={drift}", "--ticks", 4000, "-o", path)
    flags = ["--window", 500, "--fit", "ou,density,hurst,linear", "--group", "G=SIM1,SIM4"]
    lines = tickfit("replay", path, *flags, "--format", "jsonl").stdout.encode().splitlines()
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, "--threads", threads, *flags)
    reader = bus.reader(daemon)
    bus.start("publish", path, "--speed", "max", "--bind", feed).finish()
    reader.status(lambda status: status["ticks"] == 24_000)
    daemon.finish(signal.SIGTERM)
    expected = by_series(line for line in lines if b'"closing"' not in line)
    assert len(expected) == 7
    assert by_series(payload for _, payload in reader.messages) == expected


@pytest.mark.threaded
def test_a_reload_keeps_windows_and_a_bad_one_changes_nothing(bus, tmp_path):
    config = tmp_path / "daemon.toml"
    config.write_text('fit = "ou"\nevery = 10\nsymbols = ["A", "B", "C"]\n')
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, "-c", config, "--threads", 2)
    reader, publisher = bus.reader(daemon), bus.publisher(feed, b"tick.C")
    send_walks(publisher, "ABC", range(302))
    reader.status(lambda status: status["ticks"] == 906)

    bad_files = [("window = 3\n", "window"), ("fit = [\n", "daemon.toml:"), ("curves = true\n", "a restart")]
    for earlier, (bad, cause) in enumerate(bad_files):
        config.write_text(bad)
        daemon.process.send_signal(signal.SIGHUP)
        assert cause in daemon.logged(rf"(?:reload refused[\s\S]*?){{{earlier}}}reload refused(.*)\n")[1]
    config.write_text('fit = "ou"\nevery = 10\nsymbols = ["A", "B", "D"]\n[series.B]\nwindow = 2000\n')
    daemon.process.send_signal(signal.SIGHUP)
    while publisher.recv() != b"\x01tick.D":
        pass
    send_walks(publisher, "ABD", range(302, 352))
    status = reader.status(lambda status: status["ticks"] == 1056)
    assert (status["series"], status["reloads"], status["refused_reloads"]) == (3, 1, 3)
    assert {each["series"]: each["n"] for each in reader.estimates()} == {"A": 351, "B": 351, "C": 301, "D": 49}
    daemon.finish(signal.SIGTERM)


@pytest.mark.threaded
def test_a_flood_of_symbols_is_refused_until_the_idle_are_retired(bus):
    daemon, reader, publisher = started(bus, "--max-symbols", 50, "--retire-after", "2s", "--fit", "ou", "--threads", 2)
    for first in range(0, 5000, 500):
        send_walks(publisher, [f"JUNK{number}" for number in range(first, first + 500)], [0])
    status = reader.status(lambda status: status["ticks"] == 5000)
    assert status["series"] + status["retired"] + status["refused"] == 5000
    assert status["series"] <= 50
    reader.status(lambda status: status["series"] == 0)
    send_walks(publisher, ["NEW", "JUNK1"], range(62))
    reader.status(lambda status: status["ticks"] == 5124)
    assert {each["series"]: each["n"] for each in reader.estimates()} == {"NEW": 61, "JUNK1": 61}
    daemon.finish(signal.SIGTERM)


def test_a_silent_symbol_is_stale_while_its_feed_is_live(bus):
    daemon, reader, publisher = started(bus, "--stale-after", "1500ms")
    send_walks(publisher, ["HALTED", "BUSY"], [0])
    seconds = iter(range(1, 1000))

    def keep_busy(wanted):
        return lambda status: send_walks(publisher, ["BUSY"], [next(seconds)]) or wanted(status)

    status = reader.status(keep_busy(lambda status: status["stale_symbols"] == ["HALTED"]))
    assert status["feeds"][0]["state"] == "live"
    send_walks(publisher, ["HALTED"], [1])
    daemon.logged("live again: HALTED")


def test_a_late_reader_gets_the_latest_of_what_it_asks_for(bus):
    daemon, reader, publisher = started(bus)
    send_walks(publisher, ["A", "AB"], range(100))
    reader.status(lambda status: status["ticks"] == 200)
    latest = next(each for each in reversed(reader.estimates()) if (each["series"], each["fit"]) == ("A", "ou"))
    late = bus.subscriber(daemon.endpoint, "est.ou.A ")
    assert json.loads(late.recv().split(b" ", 1)[1]) == {**latest, "snapshot": True}
    assert not late.poll(300)
    everything = bus.subscriber(daemon.endpoint, "est.")
    assert len({everything.recv().split(b" ", 1)[0] for _ in range(6)}) == 6


def batches_of(prices, first):
    """The messages that hold the prices from `first` on, a hundred in each."""
    messages = []
    for start in range(first, len(prices), 100):
        rows = (struct.pack("<qddII", (START + at) * 10**9, prices[at], 0, 0, 0) for at in range(start, start + 100))
        messages.append(b"batch.0 TFB1" + struct.pack("<IQQII", 100, 1, start, 1, 0) + b"\x03SIM" + b"".join(rows))
    return messages


def test_overload_sheds_solves_and_no_ticks(bus, tmp_path):
    flags = ["--fit", "fou", "--window", 500]
    daemon, reader, publisher = started(bus, *flags, "--every", 1)
    generator, prices = random.Random(1), []
    for ticks in (10_000, 50_000, 250_000, 1_250_000):  # ever longer bursts, until one is too much for this machine
        sent = len(prices)
        while len(prices) < ticks:
            prices.append(0.95 * (prices[-1] if prices else 0) + generator.gauss(0, 1))
        for message in batches_of(prices, sent):
            publisher.send(message)
        status = reader.status(lambda status, ticks=ticks: status["ticks"] == ticks)
        if status["shed"] > 0:
            break
    assert status["shed"] > 0
    assert (status["shed"] + status["estimates"], status["missing"]) == (ticks - 1, 0)
    daemon.logged("solves skipped under overload")

    last = reader.estimates()[-1]
    rows = "".join(f"{START + at},{price!r}\n" for at, price in enumerate(prices))
    (tmp_path / "same.csv").write_text("time,price\n" + rows)
    lines = tickfit("replay", tmp_path / "same.csv", *flags, "--every", 17, "--format", "jsonl").stdout.splitlines()
    replayed = {each["as_of"]: each["params"] for each in map(json.loads, lines)}
    shared = [each for each in reader.estimates() if each["as_of"] in replayed]
    assert last["seq"] > ticks - 20
    assert shared
    assert all(each["params"] == replayed[each["as_of"]] for each in shared)
