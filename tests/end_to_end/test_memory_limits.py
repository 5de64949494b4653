"""Settings that cannot fit in memory are refused, and `run --check` says what they need."""

import re
import resource
import signal

import pytest
from harness import START, free_endpoint, json_tick, metrics, tickfit, wait_for
from test_operation import started

LONGEST = ["--window", 16_000_000, "--fit", "ou"]
UNITS = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}


def needs(*flags):
    lines = re.findall(r"memory for (.*): ([\d.]+) (\w+)", tickfit("run", "--check", *flags).stdout)
    return {whose: float(count) * UNITS[unit] for whose, count, unit in lines}


def mapped(daemon):
    with open(f"/proc/{daemon.process.pid}/statm") as pages:
        return int(pages.read().split()[0]) * resource.getpagesize()


def send_symbols(publisher, count):
    for number in range(count):
        publisher.send(json_tick(f"S{number}", time=START, price=1))


def test_check_gives_each_kind_and_touches_nothing(bus, tmp_path):
    config, journal = tmp_path / "daemon.toml", tmp_path / "journal"
    config.write_text('fit = "ou"\n[series."FX*"]\nwindow = 1000000\n')
    taken = bus.daemon("--feed", free_endpoint()).endpoint
    found = needs("-c", config, "--spread", "AB=A,B", "--max-symbols", 7, "--publish", taken, "--journal", journal)
    assert list(found) == ["each symbol", "each of FX*", "AB", "all, with 7 symbols"]
    assert 8e6 < found["each of FX*"] < 16e6  # a sample is a double, and a few bytes of marks
    assert found["all, with 7 symbols"] == pytest.approx(7 * found["each of FX*"] + found["AB"], rel=0.01)
    assert not journal.exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--window", 3], "window"),
        (["--feed", "nowhere"], "is not an endpoint"),
        (["--journal", "unmade", "--journal-limit", 1], "journal-limit"),
        ([*LONGEST, "--symbols", ",".join(f"S{number}" for number in range(15_000))], "of memory"),
    ],
)
def test_check_refuses_what_a_start_would(flags, cause):
    assert cause in tickfit("run", "--check", *flags, code=2).stderr
    assert cause in tickfit("run", "--http", "off", "--publish", "tcp://127.0.0.1:*", *flags, code=2).stderr


def test_a_reload_that_cannot_fit_is_refused_and_a_symbol_too_many_is_counted(bus, tmp_path):
    config = tmp_path / "daemon.toml"
    config.write_text('fit = "ou"\n')
    daemon, reader, publisher = started(bus, "-c", config, "--http", 0)
    send_symbols(publisher, 20)
    reader.status(lambda status: status["series"] == 20)
    if mapped(daemon) > 2**40:
        pytest.skip("a sanitizer cannot work in a limited address space")
    before = mapped(daemon)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_AS, (before + 2**29, resource.RLIM_INFINITY))
    config.write_text('fit = "ou"\nwindow = "1000h"\n')
    daemon.process.send_signal(signal.SIGHUP)
    daemon.logged("reload refused.*the series need .* of memory")

    config.write_text('fit = "ou"\nwindow = "100h"\n')
    daemon.process.send_signal(signal.SIGHUP)
    held = int(daemon.logged(r"memory holds (\d+) of[\s\S]*reloaded")[1])
    send_symbols(publisher, 200)
    page = wait_for(lambda: (page := metrics(daemon))["ticks_total"] == 220 and page)
    assert 20 < held < 200
    assert (page["series"], page['irregular_total{kind="refused"}']) == (held, 200 - held)
    assert mapped(daemon) - before == pytest.approx(held * needs("-c", config)["each symbol"], rel=0.2)
    daemon.finish(signal.SIGTERM)


def test_a_sweep_that_cannot_fit_is_refused(tmp_path):
    path = tmp_path / "wide.csv"
    path.write_text("time,symbol,price\n" + "".join(f"{START},S{number},1\n" for number in range(5000)))
    refusal = tickfit("replay", path, *LONGEST, "--step", "1s", "--sweep", "every=10,20,30", code=2).stderr
    assert "a sweep of 3 combinations over" in refusal
