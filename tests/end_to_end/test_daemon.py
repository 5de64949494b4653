import json
import re
import signal
import struct
import subprocess
import sys
import time

import pytest
from harness import DATA, ROOT, START, free_endpoint, json_tick, metrics, needs_data, tickfit, wait_for


def replayed_payloads(*args):
    lines = tickfit("replay", *args, "--format", "jsonl").stdout.encode().splitlines()
    return [line for line in lines if b'"closing"' not in line]


def live_payloads(bus, files, *flags, wire=(), feed=None):
    feed = feed or free_endpoint()
    daemon = bus.daemon("--feed", feed, *flags)
    reader = bus.reader(daemon)
    log = bus.start("publish", *files, "--speed", "max", "--bind", feed, *wire).finish()
    sent = int(re.search(r"sent ([\d,]+)", log)[1].replace(",", ""))
    reader.status(lambda status: status["ticks"] == sent)
    daemon.finish(signal.SIGTERM)
    return [payload for _, payload in reader.messages]


@needs_data
@pytest.mark.parametrize("wire", ["json", "batch"])
def test_live_equals_replay_on_real_trades(bus, wire):
    path = DATA / "trades-ETF-AAA-BBB-20140917.csv.gz"
    expected = replayed_payloads(path)
    assert len(expected) > 7000
    assert live_payloads(bus, [path], wire=["--wire", wire]) == expected


def test_live_equals_replay_over_ipc_with_curves(bus, simulated, tmp_path):
    flags = ["--window", "10m", "--every", "5m", "--transform", "log", "--curves"]
    expected = replayed_payloads(simulated, *flags)
    assert live_payloads(bus, [simulated], *flags, feed=f"ipc://{tmp_path}/ticks") == expected
    assert not list(tmp_path.glob("ticks*"))


def ticks_when_reading_stops(daemon):
    """The count of ticks, once it is above zero and the same in two of the daemon's reports."""
    counts = {}

    def stopped():
        page = metrics(daemon)
        counts[page["uptime_seconds"]] = page["ticks_total"]
        return list(counts.values()).count(page["ticks_total"]) > 1 and page["ticks_total"]

    return wait_for(stopped)


def test_a_stalled_reader_holds_up_a_recording_and_loses_nothing(bus, tmp_path):
    ticks = 200_000
    tickfit("simulate", "ou", "--ticks", ticks, "-o", tmp_path / "long.csv")
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, "--fit", "density", "--every", 1, "--window", 250, "--http", 0)
    stalled = bus.reader(daemon, rcvhwm=10)
    publisher = bus.start("publish", tmp_path / "long.csv", "--speed", "max", "--bind", feed)
    assert ticks_when_reading_stops(daemon) < ticks
    assert publisher.process.poll() is None
    stalled.status(lambda status: status["ticks"] == ticks and len(stalled.messages) == ticks - 1)
    publisher.finish()
    assert json.loads(stalled.messages[-1][1])["seq"] == ticks - 1


def test_a_stalled_reader_holds_up_nothing_live(bus):
    ticks = 150_000
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, "--fit", "density", "--every", 1, "--window", 250)
    bus.reader(daemon, rcvhwm=10)
    statuses = bus.subscriber(daemon.endpoint, "status ")
    publisher = bus.publisher(feed)
    for i in range(ticks):
        publisher.send(b'tick.A {"time":%d,"price":%d}' % (START + i, i * i % 17))
    wait_for(lambda: json.loads(statuses.recv()[7:])["ticks"] == ticks)
    assert "150,000 ticks" in daemon.finish(signal.SIGINT)


@pytest.mark.parametrize("transport", ["tcp", "ipc"])
def test_publish_loses_nothing_to_a_late_and_paused_subscriber(bus, tmp_path, transport):
    tickfit("simulate", "random-walk", "--ticks", 100_000, "-o", tmp_path / "walk.csv")
    feed = free_endpoint() if transport == "tcp" else f"ipc://{tmp_path}/feed"
    publisher = bus.start("publish", tmp_path / "walk.csv", "--speed", "max", "--bind", feed)
    publisher.logged("waiting for 1 reader")
    subscriber = bus.subscriber(feed, "tick.", rcvhwm=10)
    time.sleep(1)
    received = [json.loads(subscriber.recv().split(b" ")[1])["seq"] for _ in range(100_000)]
    subscriber.close()
    publisher.finish()
    assert received == list(range(1, 100_001))


def test_publish_keeps_the_pace_and_can_dial_a_bound_daemon(bus, simulated):
    feed = free_endpoint()
    reader = bus.reader(bus.daemon("--feed-bind", feed))
    started = time.monotonic()
    bus.start("publish", simulated, "--speed", 6000, "--connect", feed).finish()
    assert time.monotonic() - started > 0.99
    assert reader.status(lambda status: status["ticks"] == 6000)["missing"] == 0


def test_junk_gaps_and_late_ticks_are_counted_shown_and_flagged(bus):
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, "--fit", "ou", "--every", 1)
    reader = bus.reader(daemon)
    publisher = bus.publisher(feed)
    for second, seq in [(0, 1), (1, 2), (2, 3), (3, 9), (1, 10), (4, 11)]:
        publisher.send(json_tick("A%20B", time=START + second, price=second, seq=seq))
    publisher.send(b"tick.A {oops")
    publisher.send_multipart([b"tick.C", b'{"price":1}', b"extra", b"frames"])
    status = reader.status(lambda status: status["messages"] == 8)
    assert [status[name] for name in ("ticks", "missing", "late", "malformed", "series")] == [7, 5, 1, 1, 2]
    assert reader.messages[0][0] == b"est.ou.A%20B"
    assert [estimate["flags"] for estimate in reader.estimates()] == [[], [], ["gap"], ["gap"]]
    log = daemon.finish(signal.SIGTERM)
    assert "message 7: not valid JSON: tick.A {oops" in log
    assert "5 lost" in log


def test_a_batch_packed_as_the_docs_say_is_read(bus):
    feed = free_endpoint()
    reader = bus.reader(bus.daemon("--feed", feed, "--fit", "ou", "--every", 1))
    ticks = b"".join(struct.pack("<qddII", (START + i) * 10**9, 1.5 * i, 0, 0, 0) for i in range(3))
    bus.publisher(feed).send(b"batch.fx " + struct.pack("<4sIQQII", b"TFB1", 3, 7, 0, 1, 0) + b"\x03EUR" + ticks)
    reader.status(lambda status: status["ticks"] == 3)
    assert [(each["series"], each["as_of"]) for each in reader.estimates()][-1] == ("EUR", "2026-01-01T10:00:01Z")


def test_a_burst_is_read_whole_then_the_feed_goes_stale_and_resumes(bus):
    feed = free_endpoint()
    reader = bus.reader(bus.daemon("--feed", feed, "--stale-after", "1500ms"))
    assert reader.status()["feeds"][0]["state"] == "waiting"
    publisher = bus.publisher(feed)
    for i in range(5000):
        publisher.send(json_tick("A", price=i))
    assert reader.status(lambda status: status["feeds"][0]["state"] == "stale")["ticks"] == 5000
    publisher.close()
    reader.status()
    bus.publisher(feed).send(json_tick("A", price=1))
    assert reader.status(lambda status: status["ticks"] == 5001)["feeds"][0]["state"] == "live"


def test_the_link_comes_back_after_an_oversized_frame(bus):
    feed = free_endpoint()
    reader = bus.reader(bus.daemon("--feed", feed))
    publisher = bus.publisher(feed)
    publisher.send(b"tick.A " + b" " * 2**21)
    while publisher.recv() != b"\x01tick.":
        pass
    publisher.send(json_tick("A", price=1))
    assert reader.status(lambda status: status["ticks"] == 1)["feeds"][0]["resets"] == 1


def test_symbols_past_the_limit_are_counted(bus):
    feed = free_endpoint()
    reader = bus.reader(bus.daemon("--feed", feed, "--max-symbols", 10))
    publisher = bus.publisher(feed)
    for i in range(500):
        publisher.send(json_tick(f"S{i}", price=1))
    status = reader.status(lambda status: status["ticks"] == 500)
    assert (status["series"], status["refused"]) == (10, 490)


def test_a_taken_endpoint_is_refused_and_no_file_is_deleted(bus, tmp_path):
    feed = ["--feed", free_endpoint(), "--http", "off"]
    precious = tmp_path / "precious"
    precious.write_text("keep")
    assert "not a socket" in tickfit("run", *feed, "--publish", f"ipc://{precious}", code=1).stderr
    assert precious.read_text() == "keep"
    for endpoint in (free_endpoint(), f"ipc://{tmp_path}/out"):
        bus.start("run", *feed, "--publish", endpoint).logged("estimates on")
        assert "already in use" in tickfit("run", *feed, "--publish", endpoint, code=1).stderr
    assert "not an endpoint" in tickfit("run", *feed, "--publish", "tcp://127.0.0.1:99999", code=2).stderr


@pytest.mark.parametrize("form", ["jsonl", "table"])
def test_watch_shows_the_chosen_estimates(bus, simulated, tmp_path, form):
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed)
    with (tmp_path / "out").open("w") as out:
        watch = bus.start("watch", "SIM", "--connect", daemon.endpoint, "--fit", "ou", "--format", form, stdout=out)
    watch.logged("watching")
    reader = bus.reader(daemon)
    bus.start("publish", simulated, "--speed", "max", "--bind", feed).finish()
    reader.status(lambda status: status["ticks"] == 6000)
    reader.status()
    watch.finish(signal.SIGINT)
    shown = (tmp_path / "out").read_bytes()
    if form == "jsonl":
        assert shown.splitlines() == replayed_payloads(simulated, "--fit", "ou")
    else:
        assert re.search(rb"6000 ticks.*SIM +reverting +3,600", shown, re.DOTALL)


def test_the_documented_publisher_and_subscriber_work(bus):
    manual = (ROOT / "docs/wire.md").read_text()
    for name in ("publisher.py", "subscriber.py"):
        assert (ROOT / "examples" / name).read_text() in manual
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed)
    with subprocess.Popen(
        [sys.executable, "-u", ROOT / "examples/subscriber.py", daemon.endpoint], stdout=subprocess.PIPE, text=True
    ) as subscriber:
        try:
            assert subscriber.stdout.readline().startswith("daemon")
            subprocess.run([sys.executable, ROOT / "examples/publisher.py", feed], check=True, timeout=60)
            line = next(line for _, line in zip(range(100), subscriber.stdout, strict=False) if "half-life" in line)
        finally:
            subscriber.kill()
    assert line.startswith("DEMO")


def test_a_killed_publisher_ends_the_recording(bus, simulated):
    feed = free_endpoint()
    reader = bus.reader(bus.daemon("--feed", feed))
    publisher = bus.start("publish", simulated, "--bind", feed)
    reader.status(lambda status: status["recording"])
    publisher.process.kill()
    assert reader.status(lambda status: not status["recording"])["ticks"] > 0
