"""How fast a daemon with many full windows comes back from `kill -9`, and what its checkpoints cost."""

import json
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import zmq
from daemon_load import timed
from running import TICKFIT, output_of, print_table

SERIES = 2000
RATE = 20_000  # ticks a second
START = 1_767_261_600
FULL = 3700  # seconds of history


class Feed:
    """Ten ticks a second of each series, in real time, which go on from the history."""

    def __init__(self, folder: str) -> None:
        self.endpoint = f"ipc://{folder}/feed"
        self.socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.XPUB)
        self.socket.setsockopt(zmq.XPUB_VERBOSE, 1)
        self.socket.setsockopt(zmq.LINGER, 0)
        self.socket.bind(self.endpoint)
        self.sent = 0

    def await_daemon(self) -> None:
        while self.socket.recv() != b"\x01tick.":
            pass

    def send(self, count: int) -> None:
        for number in range(self.sent, self.sent + count):
            seq, symbol = divmod(number, SERIES)
            at = (START + FULL) * 10**9 + number * 10**9 // RATE
            price = 100 + number * 7919 % 101 / 100
            self.socket.send(f'tick.S{symbol} {{"time":{at},"price":{price},"seq":{seq}}}'.encode())
        self.sent += count


def live(folder: str, feed: Feed, seconds: float, *flags: object) -> tuple[float, int, Any]:
    """Runs a daemon and kills it. Returns when its first estimate came, the ticks that it lost, and its last status."""
    estimates = f"ipc://{folder}/estimates"
    command = [TICKFIT, "run", "--feed", feed.endpoint, "--publish", estimates, "--http", "off", *flags]
    reader: zmq.Socket[bytes]
    with zmq.Context.instance().socket(zmq.SUB) as reader:
        reader.setsockopt(zmq.RECONNECT_IVL, 5)
        for topic in ("est.ou.S0 ", "status"):
            reader.subscribe(topic)
        reader.connect(estimates)
        started = time.monotonic()
        daemon = subprocess.Popen([*map(str, command), "--journal", f"{folder}/journal"], stderr=subprocess.DEVNULL)
        feed.await_daemon()
        began, before, first = time.monotonic(), feed.sent, None
        while first is None or time.monotonic() < began + seconds:
            feed.send(int((time.monotonic() - began) * RATE) - (feed.sent - before))
            if reader.poll(1) and reader.recv().startswith(b"est.") and first is None:
                first = time.monotonic() - started
        statuses: list[Any] = []
        while len(statuses) < 2:  # The second is made after the last tick.
            topic, payload = reader.recv().split(b" ", 1)
            statuses += [json.loads(payload)] if topic == b"status" else []
        daemon.kill()
        daemon.wait()
    return first, feed.sent - before - statuses[-1]["ticks"], statuses[-1]


def restarts() -> None:
    """2,000 series with the default fits and full windows, beside 20,000 JSON ticks a second. Each daemon is killed,
    and the next is timed from its start to its first estimate."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = output_of(TICKFIT, "simulate", "ou", "--ticks", FULL).splitlines()[1:]
        history = Path(folder, "history.csv")
        with history.open("w") as out:
            out.write("time,symbol,price\n")
            for symbol in range(SERIES):
                prices = (float(row.rsplit(",", 1)[1]) + symbol / 1000 for row in path[:FULL])
                out.writelines(f"{START + at},S{symbol},{price:.4f}\n" for at, price in enumerate(prices))
        feed = Feed(folder)
        live(folder, feed, 20, "--history", history)
        for seconds in (3, 15, 3, 3):
            journal = sum(each.stat().st_size for each in Path(folder).glob("journal/*.tfj"))
            checkpoint = max(Path(folder).glob("journal/checkpoints/*.tfc")).stat().st_size
            first, lost, status = live(folder, feed, seconds)
            sizes = (f"{size / 2**20:.0f}" for size in (journal, checkpoint))
            rows.append([*sizes, f"{status['warm_up']:.2f}", f"{first:.2f}", f"{lost:,}"])
    print_table("Restarts", ["journal, MiB", "checkpoint, MiB", "warm-up, s", "first estimate, s", "ticks lost"], rows)


def checkpoints() -> None:
    """The same load under `tickfit latency --stagger`, as medians of three turns of 12 s. A daemon with a journal
    always makes checkpoints, so the comparison is with one that has neither."""
    turns = 3
    runs: dict[str, list[Any]] = {"none": [], "every 8 s": []}
    for case in list(runs) * turns:
        with tempfile.TemporaryDirectory() as journal:
            load = ("--series", SERIES, "--rate", RATE, "--stagger", "--for", "12s")
            flags = () if case == "none" else ("--journal", journal, "--daemon", "checkpoint-every=8s")
            runs[case].append(timed(*load, *flags)["daemon"]["latency_us"])
    middle = {case: {p: median(run[p] for run in runs[case]) for p in ("p50", "p99")} for case in runs}
    rows = [
        [case, f"{each['p50']:.0f}", f"{each['p99']:,.0f}", f"{each['p99'] / middle['none']['p99']:.2f}x"]
        for case, each in middle.items()
    ]
    print_table("Beside checkpoints", ["checkpoints", "p50, µs", "p99, µs", "ratio"], rows)
