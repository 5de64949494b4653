"""Nobody holds up anybody: slow fits, dead recordings and hung calls."""

import itertools
import os
import random
import signal

from harness import START, free_endpoint, json_tick, tickfit
from test_operation import batches_of, started

DRIFT = [f"--set=drift.{option}" for option in ("formula=-k*x", "bounds=k=0.001..1", "hurst=0.5", "sigma=1")]
DRIFT.append("--set=drift.method=distance")


def wandering(count):
    generator = random.Random(1)
    return list(itertools.accumulate(range(1, count), lambda last, _: 0.95 * last + generator.gauss(0, 1), initial=0))


def test_a_slow_fit_sheds_by_delay_and_ends_with_its_newest_solve(bus):
    flags = ["--fit", "ou,drift", *DRIFT, "--step", "tick", "--window", 500, "--every", 2]
    _, reader, publisher = started(bus, *flags)
    for message in batches_of(wandering(60_000), 0):
        publisher.send(message)
    status = reader.status(lambda status: status["ticks"] == 60_000)
    assert status["shed"] > 0
    assert (status["shed"] + status["estimates"] // 2, status["overrun"], status["readers"]) == (30_000, 0, 1)
    assert reader.estimates()[-1]["seq"] == 30_000


def test_an_interrupted_recording_ends_beside_a_live_publisher(bus, simulated):
    feed = free_endpoint()
    daemon = bus.daemon("--feed-bind", feed)
    reader, live = bus.reader(daemon), bus.publisher(feed, bind=False)
    recording = bus.start("publish", simulated, "--connect", feed)
    reader.status(lambda status: status["recording"])
    recording.process.kill()
    reader.status(lambda status: live.send(json_tick("LIVE", price=1)) or not status["recording"])
    daemon.logged("its sender has gone")


def test_sigterm_ends_a_daemon_whose_loop_hangs_and_its_journal_is_whole(bus, tmp_path):
    config, journal = tmp_path / "daemon.toml", tmp_path / "journal"
    config.write_text("")
    daemon, reader, publisher = started(bus, "-c", config, "--journal", journal, "--fit", "ou", "--step", "tick")
    for second in range(100):
        publisher.send(json_tick("A", time=START + second, price=second % 7))
    reader.status(lambda status: status["ticks"] == 100)
    config.unlink()
    os.mkfifo(config)
    daemon.process.send_signal(signal.SIGHUP)
    with config.open("w"):  # which returns once the daemon has begun to read it
        daemon.finish(signal.SIGTERM)
    assert "100 ticks" in tickfit("replay", journal).stderr
