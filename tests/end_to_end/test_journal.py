"""The journal: replays that repeat the daemon, restarts, crashes, damage and a full disk."""

import json
import os
import random
import resource
import signal
import struct
import threading
import time

import pytest
import zmq
from harness import ROOT, START, free_endpoint, get, json_tick, tickfit, wait_for

FLAGS = ["--window", 300, "--every", 10, "--fit", "ou,density"]
KILLS = int(os.environ.get("TICKFIT_KILLS", "5"))
STORED = ROOT / "tests/journals/format-1"


def price(symbol, second):
    return round(100 + random.Random(f"{symbol}{second}").random(), 4)


class Run:
    """One life of a daemon with a journal."""

    def __init__(self, bus, *flags):
        feed = free_endpoint()
        self.daemon = bus.daemon("--feed", feed, "--journal", bus.folder / "journal", *flags)
        self.reader = bus.reader(self.daemon)
        self.publisher = bus.publisher(feed)
        self.publisher.send(b'recording {"v":1,"state":"begin"}')  # so that a slow machine sheds nothing
        self.sent = 0

    def send(self, symbols, seconds):
        for second in seconds:
            for symbol in symbols:
                self.publisher.send(json_tick(symbol, time=START + second, price=price(symbol, second), seq=second))
                self.sent += 1
        return self.reader.status(lambda status: status["ticks"] == self.sent)

    def stop(self):
        self.daemon.finish(signal.SIGTERM)
        return [payload.replace(b',"snapshot":true', b"") for _, payload in self.reader.messages]


def replayed(folder, *flags):
    done = tickfit("replay", folder, "--format", "jsonl", *flags)
    return done.stdout.encode().splitlines(), done.stderr


def ticks_in(folder, *flags):
    series = json.loads(tickfit("inspect", folder, "--format", "json", *flags).stdout)["series"]
    return {name: held["ticks"] for name, held in series.items()}


@pytest.mark.threaded
def test_a_replay_gives_the_bytes_that_were_published(bus, tmp_path):
    config = tmp_path / "daemon.toml"
    spread = '[spreads.S]\nlegs = ["A", "B"]\nweights = [1, -1]\n'
    config.write_text('window = 300\nevery = 10\nretire_after = "1500ms"\n' + spread)
    first = Run(bus, "-c", config)
    first.send("ABC", range(400))
    first.reader.status(lambda status: status["retired"] == 1)
    config.write_text('window = 300\nevery = 10\n[series.B]\nfit = "hurst"\n' + spread)
    first.daemon.process.send_signal(signal.SIGHUP)
    first.daemon.logged("reloaded")
    first.send("ABC", range(410, 1200))
    wait_for(lambda: ticks_in(tmp_path / "journal")["C"] == 1190)  # while it is being written
    published = first.stop()
    assert replayed(tmp_path / "journal")[0] == published
    assert "hurst_hurst" in tickfit("replay", tmp_path / "journal", "--format", "csv").stdout

    second = Run(bus, "-c", config)
    restored = second.reader.estimates() or wait_for(lambda: second.reader.status() and second.reader.estimates())
    assert all(each["n"] >= 300 and "restored" in each["flags"] for each in restored)
    second.send("ABC", range(1200, 1300))
    again = second.stop()
    lines, notes = replayed(tmp_path / "journal")
    assert lines[: len(published)] == published
    assert sorted(lines[len(published) :]) == sorted(set(again))
    assert not any("gap" in json.loads(line)["flags"] for line in again if b'"series":"A"' in line)
    assert "statistically" not in notes
    assert "3,870 ticks" in notes


def test_other_settings_and_spans_make_a_backtest(bus, tmp_path):
    run = Run(bus, *FLAGS)
    run.send("AB", range(1000))
    published = run.stop()
    journal = tmp_path / "journal"
    assert replayed(journal, *FLAGS)[0] == published
    rows = "".join(f"{START + second},{name},{price(name, second)}\n" for second in range(1000) for name in "AB")
    (tmp_path / "same.csv").write_text("time,symbol,price\n" + rows)
    span = ["--from", START + 100, "--to", "2026-01-01 10:10:00"]
    assert (
        replayed(journal, "--window", 400, *span)[0]
        == replayed(tmp_path / "same.csv", *FLAGS, "--window", 400, *span)[0]
    )
    assert ticks_in(journal, *span) == {"A": 500, "B": 500}
    assert "only statistically" in replayed(journal, "--from", START + 100)[1]
    cut, notes = replayed(journal, "--to", START + 600)
    assert cut == published[: len(cut)]
    assert "statistically" not in notes

    feed = free_endpoint()
    other = bus.daemon("--feed", feed, *FLAGS)
    reader = bus.reader(other)
    bus.start("publish", journal, "--speed", "max", "--bind", feed, "--to", START + 600).finish()
    reader.status(lambda status: status["ticks"] == 1200)
    assert [payload for _, payload in reader.messages] == cut


def test_a_second_daemon_cannot_take_the_folder(bus, tmp_path):
    Run(bus)
    flags = ["--publish", free_endpoint(), "--feed", free_endpoint(), "--journal", tmp_path / "journal"]
    assert "another daemon" in tickfit("run", *flags, "--http", "off", code=1).stderr
    assert "no journal" in tickfit("replay", tmp_path, code=1).stderr


def end_of(journal):
    """The newest segment and its size."""
    newest = max(journal.glob("*.tfj"))
    return newest.name, newest.stat().st_size


def test_old_segments_go_and_damage_is_reported(bus, tmp_path):
    run = Run(bus, *FLAGS, "--journal-limit", "64KiB")
    journal = tmp_path / "journal"
    for first in range(0, 15_000, 500):  # waiting for each write keeps the blocks small
        before = end_of(journal)
        for second in range(first, first + 500):
            run.publisher.send(json_tick("A", time=START + second, price=price("A", second)))
        wait_for(lambda before=before: end_of(journal) > before)
    run.reader.status(lambda status: status["ticks"] == 15_000)
    run.stop()
    segments = sorted(journal.glob("*.tfj"))
    assert segments[0].name != "0000000001.tfj"
    assert sum(each.stat().st_size for each in segments[:-1]) <= 65536
    lines, notes = replayed(journal)
    assert "only statistically" in notes
    assert json.loads(lines[-1])["n"] == 300

    held = ticks_in(journal)["A"]
    data = bytearray(segments[1].read_bytes())
    data[len(data) // 2] ^= 1
    segments[1].write_bytes(data)
    lines, notes = replayed(journal)
    assert f"{segments[1]}, byte " in notes
    assert held / 2 < ticks_in(journal)["A"] < held
    assert any("gap" in json.loads(line)["flags"] for line in lines)


@pytest.mark.threaded
def test_a_full_disk_raises_an_alarm_while_estimation_goes_on(bus, tmp_path):
    run = Run(bus, *FLAGS, "--http", 0)
    run.send("A", range(3000))
    wait_for(lambda: ticks_in(tmp_path / "journal").get("A") == 3000)
    (segment,) = (tmp_path / "journal").glob("*.tfj")
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(run.daemon.process.pid, resource.RLIMIT_FSIZE, (segment.stat().st_size + 20, unlimited))
    run.send("A", range(3000, 3500))
    status = run.reader.status(lambda status: status["journal"]["state"] == "failing")
    assert (status["journal"]["lost"], run.reader.estimates()[-1]["seq"]) == (0, 350)
    run.daemon.logged("the journal is failing .*File too large")
    wait_for(lambda: "the journal cannot be written" in get(run.daemon, "/healthz")[1])

    resource.prlimit(run.daemon.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    run.reader.status(lambda status: status["journal"]["state"] == "ok")
    run.stop()
    assert ticks_in(tmp_path / "journal") == {"A": 3500}
    assert "never written" not in replayed(tmp_path / "journal")[1]


class Load(threading.Thread):
    """About 20,000 ticks a second over four symbols, until it is told to stop."""

    def __init__(self, publisher):
        super().__init__(daemon=True)
        self.publisher, self.running, self.second = publisher, True, 0

    def run(self):
        while self.running:
            ticks = [(self.second + at, name) for at in range(25) for name in range(4)]
            rows = (struct.pack("<qddII", (START + at) * 10**9, price(name, at), 0, name, 0) for at, name in ticks)
            head = struct.pack("<IQQII", 100, 1, 4 * self.second, 4, 0) + b"\x01A\x01B\x01C\x01D"
            self.publisher.send(b"batch.0 TFB1" + head + b"".join(rows))
            self.second += 25
            time.sleep(0.004)


def test_after_each_kill_the_daemon_goes_on_as_a_replay_of_its_journal_does(bus, tmp_path):
    chance = random.Random(9)
    feed = free_endpoint()
    publisher = bus.socket(zmq.PUB)
    publisher.bind(feed)
    load = Load(publisher)
    load.start()
    lives = []
    often = ["--checkpoint-every", "10ms"]  # so that some kills fall within one
    try:
        for _ in range(KILLS):
            daemon = bus.daemon("--feed", feed, "--journal", tmp_path / "journal", *FLAGS, "--every", 100, *often)
            subscriber = bus.subscriber(daemon.endpoint, "est.ou.")
            heard = []
            while len(heard) < 12:
                heard.append((subscriber.recv(), time.monotonic()))
            deadline = time.monotonic() + chance.uniform(0.3, 0.7)
            while time.monotonic() < deadline:
                heard.append((subscriber.recv(), time.monotonic()))
            daemon.process.kill()
            lives.append([(message, time.monotonic() - at) for message, at in heard if b"snapshot" not in message])
            daemon.process.wait()
            subscriber.close()
    finally:
        load.running = False
        load.join()

    lines, notes = replayed(tmp_path / "journal")
    known = set(lines)
    longest_loss = 0
    for life in lives:
        repeated = [message.split(b" ", 1)[1] in known for message, _ in life]
        assert repeated == sorted(repeated, reverse=True)  # only the last moments may be missing
        longest_loss = max([longest_loss, *(age for (_, age), kept in zip(life, repeated, strict=True) if not kept)])
    assert sum(json.loads(line)["series"] == "A" and b"restored" in line for line in lines) > 0
    assert all(json.loads(message.split(b" ", 1)[1])["n"] == 300 for life in lives[1:] for message, _ in life)
    assert "statistically" not in notes
    print(f"{KILLS} kills; the oldest estimate that the journal cannot repeat was {longest_loss:.3f} s old")


def test_a_journal_of_the_first_format_opens_whole():
    assert ticks_in(STORED) == {"A": 650, "B": 650, "é x": 20}
    lines, notes = replayed(STORED)
    assert "skipped" not in notes
    assert "--window 5m" in notes
    estimates = [json.loads(line) for line in lines]
    assert {each["fit"] for each in estimates if each["series"] == "S"} == {"ou", "hurst"}
    assert any("restored" in each["flags"] for each in estimates)
    series = json.loads(tickfit("inspect", STORED, "--format", "json").stdout)["series"]
    assert (series["A"]["first_price"], series["B"]["last_price"]) == (price("A", 0), price("B", 659))


def test_a_journal_of_the_second_format_opens_whole():
    """It holds a history of 300 days, a split, a roll, and a session that the clock closed."""
    lines, notes = replayed(STORED.with_name("format-2"))
    assert "skipped" not in notes
    found = [(each["series"], each["n"], each["last"], each["flags"]) for each in map(json.loads, lines)]
    assert found == [
        ("A", 300, 68.07, ["restored"]),
        ("B", 300, 69.17, ["restored"]),
        ("B", 301, 90, ["spans_break"]),
        ("A", 301, 20.5, ["few_moves"]),
    ]
