"""`tickfit latency`. Its times depend on the machine, so only counts and exit codes are tested."""

import json
import os
from pathlib import Path

import pytest
from harness import START, free_endpoint, json_tick, replay, tickfit, wait_for

# Each tick is a sample, and every tenth a solve: 1,000 timed ticks over 4 symbols make 100 solves.
SERIES = ["--fit", "ou", "--step", "tick", "--window", 300, "--every", 10]
LOAD = ["--rate", 5000, "--for", "200ms", "--warm-up", "40ms", "--series", 4, "--search=false"]


def measure(*args, code=0):
    return json.loads(tickfit("latency", *args, "--format", "json", code=code).stdout)


def assert_all_timed(report, estimates):
    assert report["windows_full"]
    for side in (report["daemon"], report["forwarder"]):
        assert (side["timed"], side["lost_ticks"], side["lost_estimates"], side["shed"]) == (estimates, 0, 0, 0)
        assert list(side["latency_us"]) == ["p50", "p90", "p99", "p99.9", "max"]
        assert 0 < side["latency_us"]["p50"] <= side["latency_us"]["p99"] <= side["latency_us"]["max"]


def test_each_estimate_is_timed_and_a_missed_limit_fails():
    report = measure(*SERIES, *LOAD, "--max-p99", "1us", code=1)
    assert_all_timed(report, 100)
    assert (report["passed"], report["wire"]) == (False, "json")


def test_a_config_reaches_the_daemon_but_its_ports_and_journal_are_left_alone(bus, tmp_path):
    config = tmp_path / "market.toml"
    config.write_text(f"""
        fit = ["ou", "density"]
        step = "tick"
        window = 300
        every = 10
        threads = 2
        journal = "in-service"
        publish = "{bus.daemon("--feed", free_endpoint()).endpoint}"
        [series.SIM2]
        every = 5
        [latency]
        wire = "batch"
        measure = ["SIM1", "SIM2"]
        max_p99 = "10m"
        journal = "scratch"
    """)
    report = measure("-c", config, *LOAD)
    assert_all_timed(report, 2 * (25 + 50))
    assert (report["passed"], report["wire"]) == (True, "batch")
    assert not (tmp_path / "in-service").exists()
    assert {each["series"] for each in replay(tmp_path / "scratch")} == {"SIM1", "SIM2", "SIM3", "SIM4"}


def test_recorded_ticks_load_a_running_daemon_twice(bus, simulated):
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, *SERIES)
    for _ in range(2):
        assert_all_timed(measure(simulated, "--connect", daemon.endpoint, "--bind", feed, *SERIES, *LOAD), 100)


def test_a_daemon_behind_curve_is_loaded(bus, tmp_path):
    server, client, feed = tmp_path / "server", tmp_path / "client", free_endpoint()
    for key in (server, client):
        tickfit("keygen", key)
    keys = ["--key-file", server, "--allow", f"{client}.pub", "--feed-allow", f"{client}.pub"]
    daemon = bus.daemon("--feed-bind", feed, *keys, *SERIES)
    link = ["--connect", daemon.endpoint, "--send-to", feed, "--key-file", client, "--server-key", f"{server}.pub"]
    assert_all_timed(measure(*link, *SERIES, *LOAD), 100)


def test_a_daemon_in_service_is_not_loaded(bus):
    feed, market = free_endpoint(), free_endpoint()
    daemon = bus.daemon("--feed", market, "--feed-bind", feed)
    publisher = bus.publisher(market)
    load = bus.start("latency", "--connect", daemon.endpoint, "--send-to", feed)

    def refused():
        publisher.send(json_tick("EURUSD", time=START, price=1.1))
        return load.process.poll() is not None

    wait_for(refused)
    assert load.process.returncode == 1
    assert "taking ticks from another feed" in load.log()
    assert bus.reader(daemon).status()["series"] == 1


def test_the_table_gives_the_highest_rates():
    load = ["--rate", "30e6", "--for", "10ms", "--warm-up", "0s", "--series", 4, "--wire", "batch"]
    table = tickfit("latency", "--fit", "ou", "--window", 300, *load).stdout
    assert "30,000,000 ticks/s in batches, 4 symbols" in table
    assert all(row in table for row in ("p99.9 (µs)", "ticks lost", "highest rate (ticks/s)"))


def test_its_processes_end_with_it(bus):
    load = bus.start("latency")
    load.logged("filling the windows")
    children = Path(f"/proc/{load.process.pid}/task/{load.process.pid}/children").read_text().split()
    assert len(children) == 2
    load.process.kill()
    wait_for(lambda: not any(os.path.exists(f"/proc/{child}/exe") for child in children))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--rate", 0], "--rate"),
        (["--rate", "1e6", "--for", "1h"], "more than 30,000,000 ticks"),
        (["--connect", "tcp://127.0.0.1:1"], "either --bind"),
        (["--connect", "tcp://127.0.0.1:1", "--bind", "tcp://127.0.0.1:*", "--threads", 2], "is running"),
        (["--daemon", "stale-afer=1s"], "the nearest is --stale-after"),
        (["--daemon", "stale-after=1ms"], "--stale-after"),
        (["--threads", 0], "--threads"),
        (["--journal", Path(__file__).parent], "new or empty folder"),
        (["--series", 20_000], "--max-symbols"),
        (["--window", "all"], "replay only"),
    ],
)
def test_bad_settings_are_refused(flags, message):
    assert message in tickfit("latency", *flags, code=2).stderr


def test_a_load_that_gives_no_estimate_is_an_error():
    assert "no estimate came" in tickfit("latency", *SERIES, *LOAD, "--measure", "NONE", code=1).stderr


def test_its_own_daemon_gets_the_threads_of_the_config_or_of_a_daemon_flag(tmp_path):
    (tmp_path / "daemon.toml").write_text("threads = 999\n")
    for flags in (["-c", tmp_path / "daemon.toml"], ["--daemon", "threads=999"]):
        assert "from 1 to 256" in tickfit("latency", *flags, "--for", "100ms", "--search=false", code=2).stderr
