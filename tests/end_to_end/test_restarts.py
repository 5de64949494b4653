"""Checkpoints and reloads: a restart changes no number, and no change of settings loses a window."""

import json
import random
import shutil
import signal

import pytest
import zmq
from harness import ROOT, START, free_endpoint, get, json_tick, metrics, tickfit, wait_for

SPREAD = '[spreads.S]\nlegs = ["A", "B"]\nweights = "estimated"\nhedge_window = 250\n'
DAY = 86_400


def price(symbol, step):
    shared = 3 * random.Random(step // 40).random()
    return round(100 + shared + random.Random(f"{symbol}{step}").random(), 4)


class Life:
    """One daemon, with its config in a file and its journal in `journal`."""

    def __init__(self, bus, config, *flags, journal="journal", topic=b"tick."):
        self.config = bus.folder / f"{journal}.toml"
        self.config.write_text(config)
        feed = free_endpoint()
        self.daemon = bus.daemon("--feed", feed, "--journal", bus.folder / journal, "-c", self.config, *flags)
        self.reader = bus.reader(self.daemon)
        self.publisher = bus.publisher(feed, topic)
        self.sent = self.reloads = 0

    def send(self, symbols, steps, spacing=1, *, numbered=True):
        self.publisher.send(b'recording {"v":1,"state":"begin"}')  # so that a slow machine sheds nothing
        for step in steps:
            for symbol in symbols:
                number = {"seq": step} if numbered else {}
                time = START - 1000 * DAY + step * spacing
                self.publisher.send(json_tick(symbol, time=time, price=price(symbol, step), **number))
                self.sent += 1
        return self.reader.status(lambda status: status["ticks"] == self.sent)

    def reload(self, config):
        self.config.write_text(config)
        self.daemon.process.send_signal(signal.SIGHUP)
        self.reloads += 1
        return self.reader.status(lambda status: status["reloads"] == self.reloads)

    def latest(self, series, fit="ou"):
        found = [each for each in self.reader.estimates() if (each["series"], each["fit"]) == (series, fit)]
        return found[-1] if found else {"n": 0}

    def reaches(self, series, samples):
        return wait_for(lambda: self.latest(series)["n"] == samples or not self.reader.status())

    def news(self):
        """What it has published, but for what it restated and what goes by the wall clock."""
        messages = [payload for topic, payload in self.reader.messages + self.reader.alerts if b".stale." not in topic]
        return [each for each in messages if b"restored" not in each and b'"feed"' not in each]

    def stop(self):
        return self.daemon.finish(signal.SIGTERM)


def replayed(bus, journal="journal"):
    return tickfit("replay", bus.folder / journal, "--format", "jsonl").stdout.encode().splitlines()


def checkpoints(bus):
    return sorted((bus.folder / "journal/checkpoints").glob("*.tfc"))


@pytest.mark.threaded
@pytest.mark.parametrize(("threads", "numbered"), [(1, False), (2, True)])
def test_restarts_publish_the_bytes_of_an_unbroken_run(bus, threads, numbered):
    config = f'window = 300\nevery = 20\nthreads = {threads}\nalert = "far: ou.window_z > 1"\n' + SPREAD
    unbroken = Life(bus, config, journal="unbroken")
    unbroken.send("AB", range(2400), numbered=numbered)

    first = Life(bus, config)
    first.send("AB", range(1003), numbered=numbered)
    first.stop()
    second = Life(bus, config)
    assert "warm from checkpoint" in second.daemon.log()
    second.send("AB", range(1003, 1707), numbered=numbered)
    second.stop()
    newest = checkpoints(bus)[-1]
    data = bytearray(newest.read_bytes())
    data[len(data) * 3 // 4] ^= 1
    newest.write_bytes(data)
    third = Life(bus, config)
    assert f"{newest}: is passed over" in third.daemon.log()
    assert "warm from checkpoint" in third.daemon.log()
    third.send("AB", range(1707, 2400), numbered=numbered)

    assert sum(b'"far"' in each for each in unbroken.news()) > 2
    assert sorted(first.news() + second.news() + third.news()) == sorted(unbroken.news())


@pytest.mark.parametrize("numbered", [True, False])
def test_ticks_that_a_restart_missed_flag_the_estimates(bus, numbered):
    config = 'fit = "ou"\nwindow = 300\nevery = 10\n'
    first = Life(bus, config)
    first.send("A", range(400), numbered=numbered)
    first.stop()
    second = Life(bus, config)
    status = second.send("A", range(401 if numbered else 405, 450), numbered=numbered)
    assert "gap" in second.latest("A")["flags"]
    assert status["missing"] == (1 if numbered else 0)


def test_a_daily_window_outlives_the_segments_that_held_it(bus):
    config = 'fit = "ou"\njournal_limit = "64KiB"\n[series.D]\nstep = "tick"\nwindow = 1000\nevery = 1000\n'
    first = Life(bus, config)
    first.send("D", range(1001), DAY)
    for begin in range(0, 24_000, 8000):
        first.send("A", range(begin, begin + 8000))
    first.stop()
    assert "D" not in json.loads(tickfit("inspect", bus.folder / "journal", "--format", "json").stdout)["series"]
    Life(bus, config).reaches("D", 1000)


def test_a_mistyped_reload_and_a_retirement_lose_no_window(bus):
    config = 'fit = "ou"\nwindow = 1000\nevery = 10\nsymbols = ["{}*"]\nretire_after = "{}"\n'
    life = Life(bus, config.format("S", "7d"), topic=b"tick.S")
    life.send(["S1"], range(1200))
    assert life.reload(config.format("s", "7d"))["series"] == 0
    life.reader.messages.clear()
    assert life.reload(config.format("S", "7d"))["series"] == 1
    assert life.latest("S1")["n"] == 1000
    life.reload(config.format("S", "100ms"))
    life.reader.status(lambda status: status["retired"] == 2)
    life.stop()

    life = Life(bus, config.format("S", "7d"), topic=b"tick.S")
    life.send(["S1"], range(1200, 1215))
    assert (life.latest("S1")["n"], life.latest("S1")["seq"]) == (1000, 122)


@pytest.mark.threaded
def test_a_reload_keeps_samples_and_finds_in_the_journal_those_that_it_lacks(bus):
    config = 'fit = "ou"\nwindow = 300\nevery = 10\n'
    life = Life(bus, config)
    life.send("AB", range(1000))
    life.reload(config + 'alert = "far: ou.z > 1"\n')
    life.send("AB", range(1000, 1020))
    assert life.latest("A")["n"] == 300
    life.reload(config.replace('"ou"', '"ou,hurst"') + "[series.A]\nwindow = 900\n[series.B]\nstep = '2s'\n" + SPREAD)
    for series, samples in {"A": 900, "B": 300, "S": 300}.items():
        life.reaches(series, samples)
    assert life.latest("S")["status"] != "warming"
    assert life.latest("A", "hurst")["n"] == 900
    life.send("AB", range(1020, 1100))
    assert "spans_break" not in life.latest("A")["flags"]
    life.stop()
    assert sorted(replayed(bus)) == sorted(payload for _, payload in life.reader.messages)


def test_a_restart_with_other_settings_has_full_windows(bus):
    first = Life(bus, 'fit = "ou"\nwindow = 300\n')
    first.send("AB", range(1000))
    first.stop()
    second = Life(bus, 'fit = "ou,transition"\nwindow = 800\n[series.B]\ntransform = "log"\n' + SPREAD)
    wait_for(lambda: second.reader.status() and second.latest("S")["n"])
    assert {each["n"] for each in second.reader.estimates() if each["fit"] == "ou"} == {800}
    second.stop()
    assert {payload.replace(b',"snapshot":true', b"") for _, payload in second.reader.messages} <= set(replayed(bus))


def test_slow_fits_that_catch_up_after_a_restart_hold_up_no_other_series(bus):
    drift = 'fit = "drift"\ndrift.formula = "theta*(100-x)"\ndrift.bounds = "theta=0.001..1"\n'
    drift += 'drift.method = "distance"\n'
    config = f'fit = "ou"\nwindow = 300\nevery = 10\n[series."D*"]\n{drift}alert = "fast: drift.theta > 0.5"\n'
    first = Life(bus, config, "--checkpoint-every", "1h")
    for step in range(600):
        for symbol in ["A", *(f"D{number}" for number in range(30))]:
            first.publisher.send(json_tick(symbol, time=START + step, price=price(symbol, step)))
    inspect = ["inspect", bus.folder / "journal", "--format", "json"]
    wait_for(lambda: json.loads(tickfit(*inspect).stdout)["series"].get("A", {}).get("ticks") == 600)
    first.daemon.process.kill()
    first.daemon.process.wait()

    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, "--journal", bus.folder / "journal", "-c", first.config)
    subscriber, publisher = bus.subscriber(daemon.endpoint, "est.ou.A "), bus.publisher(feed)
    assert b"restored" in subscriber.recv()
    for step in range(600, 612):
        publisher.send(json_tick("A", time=START + step, price=price("A", step)))
    wait_for(lambda: b'"seq":61' in subscriber.recv())
    daemon.finish(signal.SIGTERM)


def test_silence_survives_a_restart(bus):
    config = 'fit = "ou"\nstale_after = "200ms"\n'
    first = Life(bus, config)
    first.send("A", range(300))
    first.reader.status(lambda status: status["stale"] == 1)
    first.stop()
    second = Life(bus, config, "--http", 0)
    assert second.reader.status()["stale_symbols"] == ["A"]
    wait_for(lambda: "stale, no tick" in get(second.daemon, "/healthz")[1])
    assert metrics(second.daemon)["warming"] == 0
    assert metrics(second.daemon)["warm_up_seconds"] > 0


def test_ticks_that_come_during_a_warm_up_are_journalled_and_used_after_it(bus, tmp_path):
    history = tmp_path / "history.csv"
    history.write_text("time,symbol,price\n" + "".join(f"{START + i},H,{100 + i % 7}\n" for i in range(600_000)))
    feed = free_endpoint()
    publisher = bus.socket(zmq.XPUB)
    publisher.bind(feed)
    flags = ["--feed", feed, "--publish", free_endpoint(), "--http", "off", "--fit", "ou", "--every", 10_000]
    daemon = bus.start("run", *flags, "--journal", tmp_path / "journal", "--history", history)
    while publisher.recv() != b"\x01tick.":
        pass
    for step in range(600_000, 610_001):
        publisher.send(json_tick("H", time=START + step, price=100 + step % 7, seq=step))
    daemon.endpoint = daemon.logged(r"estimates on (\S+)\n")[1]
    reader = bus.reader(daemon)
    status = reader.status(lambda status: status["ticks"] == 10_001)
    assert (status["late"], status["missing"]) == (0, 0)
    daemon.finish(signal.SIGTERM)
    lines = replayed(bus)
    assert [json.loads(line)["flags"] for line in lines] == [["restored"], []]
    assert reader.messages[-1][1].replace(b',"snapshot":true', b"") == lines[-1]


@pytest.mark.parametrize(("stored", "log"), [("format-1", "warm from its last"), ("format-3", "another build's")])
def test_a_stored_journal_warms_a_daemon(bus, stored, log):
    shutil.copytree(ROOT / "tests/journals" / stored, bus.folder / "journal")
    life = Life(bus, 'fit = "ou"\nwindow = 300\n' + SPREAD)
    assert log in life.daemon.log()
    for series in "ABS":
        life.reaches(series, 300)
    life.stop()
    assert {payload.replace(b',"snapshot":true', b"") for _, payload in life.reader.messages} <= set(replayed(bus))


def test_a_checkpoint_of_the_first_format_fills_windows_without_the_ticks(bus):
    """Its journal's first segment is deleted, so the samples can come from nowhere else."""
    shutil.copytree(ROOT / "tests/journals/format-3", bus.folder / "journal")
    (bus.folder / "journal/0000000001.tfj").unlink()
    life = Life(bus, 'fit = "ou"\nwindow = 300\n' + SPREAD)
    for series in "ABS":
        life.reaches(series, 300)
    assert life.latest("A")["last"] == price("A", 418)
    life.send("C", range(400, 440))
    assert life.latest("C")["n"] == 300


def test_a_journal_of_the_third_format_opens_whole():
    """It holds a reload that adds a spread, a retirement, a restart and two checkpoints."""
    folder = ROOT / "tests/journals/format-3"
    series = json.loads(tickfit("inspect", folder, "--format", "json").stdout)["series"]
    assert {name: held["ticks"] for name, held in series.items()} == {"A": 420, "B": 420, "C": 400}
    done = tickfit("replay", folder, "--format", "jsonl")
    assert "skipped" not in done.stderr
    spread = [each for each in map(json.loads, done.stdout.splitlines()) if each["series"] == "S"]
    assert (spread[0]["n"], spread[0]["flags"][-1], spread[-1]["n"]) == (300, "restored", 300)
