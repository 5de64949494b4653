"""Drives the real executable over real files and loopback sockets."""

import http.client
import json
import os
import re
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import zmq

ROOT = Path(__file__).resolve().parents[2]
TICKFIT = os.environ.get("TICKFIT", str(ROOT / "build/release/tickfit"))
DATA = ROOT.parent / "shared/data"
PATIENCE = int(os.environ.get("TICKFIT_PATIENCE", "60"))  # seconds, for any one wait
START = 1_767_261_600
RESERVED_PORTS = []

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the folder of real market files is not there")


def tickfit(*args, code=0, stdin=None):
    done = subprocess.run([TICKFIT, *map(str, args)], input=stdin, capture_output=True, timeout=300, check=False)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == code, done.stderr
    return done


def replay(*args):
    return [json.loads(line) for line in tickfit("replay", *args, "--format", "jsonl").stdout.splitlines()]


def covers(estimate, name, truth):
    found = estimate["params"][name]
    return found["low"] <= truth <= found.get("high", float("inf"))


def values(estimate):
    return {name: number["value"] for name, number in estimate["params"].items()}


def free_endpoint():
    """The port stays bound, so the system gives it to no other test. It does not listen, so a server may still do."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    RESERVED_PORTS.append(holder)
    return f"tcp://127.0.0.1:{holder.getsockname()[1]}"


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return found


class Process:
    """A tickfit command in the background, with its log in a file."""

    def __init__(self, log_path, args, stdout):
        self.log_path = log_path
        with log_path.open("w") as log:
            self.process = subprocess.Popen([TICKFIT, *map(str, args)], stderr=log, stdout=stdout)

    def log(self):
        return self.log_path.read_text()

    def logged(self, pattern):
        def search():
            ended = self.process.poll() is not None
            found = re.search(pattern, self.log())
            assert found or not ended, self.log()
            return found

        return wait_for(search)

    def finish(self, signal=None):
        if signal:
            self.process.send_signal(signal)
        assert self.process.wait(PATIENCE) == 0, self.log()
        return self.log()


class Reader:
    """A subscriber to a daemon, which keeps the estimates and alerts that it passes on the way to a status."""

    def __init__(self, subscriber, daemon):
        self.socket = subscriber
        self.daemon = daemon
        self.messages = []
        self.alerts = []
        self.status()

    def receive(self):
        """Fails with the daemon's log as soon as it has ended, rather than waiting out the time."""
        deadline = time.monotonic() + PATIENCE
        while not self.socket.poll(1000):
            assert self.daemon.process.poll() is None, self.daemon.log()
            assert time.monotonic() < deadline, self.daemon.log()
        return self.socket.recv()

    def status(self, wanted=lambda _: True):
        deadline = time.monotonic() + PATIENCE
        while True:
            topic, payload = self.receive().split(b" ", 1)
            if topic != b"status":
                (self.alerts if topic.startswith(b"alert.") else self.messages).append((topic, payload))
            elif wanted(status := json.loads(payload)) and status["queued"] == 0:
                return status
            else:
                assert time.monotonic() < deadline, status

    def estimates(self):
        return [json.loads(payload) for _, payload in self.messages]


class Bus:
    """Makes processes and sockets, and ends them all with the test."""

    def __init__(self, folder):
        self.folder = folder
        self.context = zmq.Context()
        self.processes = []
        self.sockets = []

    def start(self, *args, stdout=subprocess.DEVNULL):
        self.processes.append(Process(self.folder / f"log{len(self.processes)}", args, stdout))
        return self.processes[-1]

    def daemon(self, *args):
        """It has an `endpoint`, and an `http` URL if the test gives --http."""
        no_http = [] if "--http" in args else ["--http", "off"]
        process = self.start("run", "--publish", "tcp://127.0.0.1:*", *no_http, *args)
        process.endpoint = process.logged(r"estimates on (\S+)\n")[1]
        process.http = (found := re.search(r"http on (\S+)\n", process.log())) and found[1]
        return process

    def socket(self, kind, **options):
        made = self.context.socket(kind)
        for name, value in {"rcvtimeo": PATIENCE * 1000, "sndhwm": 0, "linger": 0, **options}.items():
            setattr(made, name, value)
        self.sockets.append(made)
        return made

    def subscriber(self, endpoint, topic="", **options):
        made = self.socket(zmq.SUB, **options)
        made.subscribe(topic)
        made.connect(endpoint)
        return made

    def reader(self, daemon, **options):
        return Reader(self.subscriber(daemon.endpoint, **options), daemon)

    def publisher(self, endpoint, topic=b"tick.", *, bind=True):
        """Returns once the daemon has subscribed to `topic`."""
        made = self.socket(zmq.XPUB, xpub_verbose=1)
        (made.bind if bind else made.connect)(endpoint)
        while made.recv() != b"\x01" + topic:
            pass
        return made

    def close(self):
        for each in self.processes:
            each.process.kill()
            each.process.wait()
        self.context.destroy(linger=0)


def json_tick(symbol, **fields):
    return f"tick.{symbol} {json.dumps(fields)}".encode()


def get(daemon, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(daemon.http).netloc, timeout=PATIENCE)
    connection.request(method, path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def metrics(daemon):
    samples = (line.rsplit(" ", 1) for line in get(daemon, "/metrics")[1].splitlines() if not line.startswith("#"))
    return {name.removeprefix("tickfit_"): float(value) for name, value in samples}
