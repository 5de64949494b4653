"""The daemon's edges: addresses, odd messages and requests, and a lack of descriptors or of room in the log."""

import contextlib
import json
import os
import resource
import signal
import socket
import struct
import subprocess
from urllib.parse import urlsplit

import pytest
from harness import PATIENCE, ROOT, START, TICKFIT, free_endpoint, get, json_tick, metrics, tickfit, wait_for

SERIES = ["--fit", "ou", "--step", "tick", "--window", 250, "--every", 10]


def has_ipv6():
    with contextlib.suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


# The last is no address as ZeroMQ reads them, so it is looked up as a name is, but with no DNS.
HOSTS = [pytest.param("[::1]", marks=pytest.mark.skipif(not has_ipv6(), reason="no IPv6")), "localhost", "127.1"]


def at(host, endpoint):
    return f"tcp://{host}:{endpoint.rsplit(':', 1)[1]}"


def start(bus, *flags):
    feed = free_endpoint()
    daemon = bus.daemon("--feed-bind", feed, *flags)
    return daemon, bus.reader(daemon), bus.publisher(feed, bind=False)


@pytest.mark.parametrize("host", HOSTS)
def test_every_socket_takes_ipv6_and_names(bus, simulated, host):
    feed, bound, out = (at(host, free_endpoint()) for _ in range(3))
    daemon = bus.start("run", "--feed", feed, "--feed-bind", bound, "--publish", out, "--http", f"{host}:0", *SERIES)
    daemon.http = daemon.logged(r"http on (\S+)\n")[1]
    watch = bus.start("watch", "--connect", out)
    tickfit("publish", simulated, "--bind", feed, "--speed", "max", "--wire", "batch")
    tickfit("publish", simulated, "--connect", bound, "--speed", "max", "--wire", "batch")
    watch.logged("watching")
    wait_for(lambda: metrics(daemon).get("ticks_total") == 12_000)


@pytest.mark.parametrize("host", HOSTS[:2])
def test_latency_takes_them_too(bus, host):
    feed, out = (at(host, free_endpoint()) for _ in range(2))
    bus.start("run", "--feed", feed, "--publish", out, "--http", "off", *SERIES)
    load = ["--rate", 1000, "--for", "100ms", "--warm-up", "0s", "--series", 1, "--search=false", "--format", "json"]
    report = json.loads(tickfit("latency", "--connect", out, "--bind", feed, *SERIES, *load).stdout)
    assert report["daemon"]["timed"] == 10


def test_latency_spaces_ticks_so_that_solves_fall_due():
    load = ["--rate", 20_000, "--for", "200ms", "--warm-up", "0s", "--series", 40, "--search=false"]
    done = tickfit("latency", "--fit", "ou", "--window", 250, *load, "--format", "json")
    assert "using --spacing 900ms" in done.stderr
    assert json.loads(done.stdout)["daemon"]["timed"] >= 80


def test_a_symbol_takes_a_place_only_with_a_usable_tick(bus):
    _, reader, publisher = start(bus, "--max-symbols", 2)
    for number, fields in enumerate(
        [{"price": "x"}, {"price": None, "seq": 1}, {"price": 1, "time": "x"}, {"price": 1, "daily": "x"}, {}]
    ):
        publisher.send(json_tick(f"BAD{number}", **fields))
    for message in [json_tick("A", bid=1), json_tick("B", price=1), json_tick("A", ask=2)]:
        publisher.send(message)
    status = reader.status(lambda status: status["messages"] == 8)
    assert (status["series"], status["ticks"], status["refused"], status["malformed"]) == (2, 2, 0, 4)


def test_so_does_a_symbol_of_a_batch(bus):
    _, reader, publisher = start(bus, "--max-symbols", 1)
    ticks = [struct.pack("<qddII", START * 10**9, price, 0, place, 0) for price, place in [(float("nan"), 1), (1, 2)]]
    publisher.send(b"batch.0 " + struct.pack("<4sIQQII", b"TFB1", 2, 1, 0, 3, 0) + b"\1X\1Y\1A" + b"".join(ticks))
    publisher.send(json_tick("A", time=START + 1, price=1))
    status = reader.status(lambda status: status["ticks"] == 3)
    assert (status["series"], status["refused"]) == (1, 1)


@pytest.mark.parametrize(("numbers", "missing"), [([1, 2, 3, 4], 0), ([1, 2, 5, 6], 2)])
def test_a_number_with_no_price_makes_no_gap_and_hides_none(bus, tmp_path, numbers, missing):
    rows = [
        {"time": START + seq, "price": price, "seq": seq} for seq, price in zip(numbers, [1, 2, None, 3], strict=True)
    ]
    _, reader, publisher = start(bus)
    for row in rows:
        publisher.send(json_tick("A", **row))
    status = reader.status(lambda status: status["ticks"] >= 3)
    assert (status["ticks"], status["no_price"], status["missing"]) == (3, 1, missing)
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (tmp_path / "a.toml").write_text('seq = "/seq"\nprice = "/price"\n')
    said = tickfit("replay", tmp_path / "a.jsonl", "-c", tmp_path / "a.toml").stderr
    assert ("2 lost on the way" in said) == ("jumps" in said) == (missing > 0), said


def test_a_large_frame_on_a_bound_feed_is_counted_and_logged(bus):
    daemon, reader, publisher = start(bus)
    publisher.send(json_tick("A", price=1, note="x" * 2**20))
    publisher.send(json_tick("A", price=1))
    assert reader.status(lambda status: status["ticks"] == 1)["malformed"] == 1
    daemon.logged("a frame over 1 MiB")
    publisher.close()
    daemon.logged("a publisher has left")


def test_http_1_0_needs_no_host_and_a_target_may_be_absolute(bus):
    daemon = bus.daemon("--feed", free_endpoint(), "--http", "0")
    for request, code in [
        ("GET /metrics HTTP/1.0", b"200"),
        ("GET /metrics HTTP/1.0\r\nHost: other.example", b"403"),
        (f"GET {daemon.http}metrics?x HTTP/1.1\r\nHost: other.example", b"200"),
        ("GET HTTP://localhost HTTP/1.1\r\nHost: localhost", b"200"),
        ("GET http://other.example/metrics HTTP/1.1\r\nHost: localhost", b"403"),
    ]:
        with socket.create_connection(("127.0.0.1", urlsplit(daemon.http).port), PATIENCE) as link:
            link.sendall(f"{request}\r\n\r\n".encode())
            assert link.recv(12).split()[1] == code, request


def test_the_units_sockets_admit_others_and_it_reloads_with_the_shell_alone(bus, tmp_path):
    lines = (ROOT / "examples/tickfit.service").read_text().splitlines()
    unit = dict(line.split("=", 1) for line in lines if "=" in line and not line.startswith("#"))
    flags = unit["ExecStart"].split(".toml")[1].split()
    before = os.umask(int(unit["UMask"], 8))
    try:
        daemon = bus.start(
            "run", *flags, "--feed-bind", f"ipc://{tmp_path}/in", "--publish", f"ipc://{tmp_path}/out", "--http", "off"
        )
    finally:
        os.umask(before)
    daemon.logged("estimates on")
    assert {(tmp_path / name).stat().st_mode & 0o777 for name in ["in", "out"]} == {0o666}
    command = unit["ExecReload"].replace("$$", "$")
    subprocess.run(["/bin/sh", "-c", command], env={"MAINPID": str(daemon.process.pid), "PATH": ""}, check=True)
    daemon.logged("reloaded")


@pytest.mark.threaded
@pytest.mark.parametrize("transport", ["tcp", "ipc"])
def test_readers_cannot_take_the_last_descriptors(bus, tmp_path, transport):
    feed, out = free_endpoint(), free_endpoint() if transport == "tcp" else f"ipc://{tmp_path}/out"
    daemon = bus.start("run", "--feed-bind", feed, "--publish", out, "--http", "0", "--journal", tmp_path / "journal")
    daemon.endpoint, daemon.http = out, daemon.logged(r"http on (\S+)\n")[1]
    reader = bus.reader(daemon)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (128, 128))
    crowd = [bus.subscriber(out, reconnect_ivl=10_000) for _ in range(150)]
    reader.status(lambda status: status["refused_connections"] >= len(crowd) - 96)
    publisher = bus.publisher(feed, bind=False)
    for second in range(100):
        publisher.send(json_tick("A", time=START + second, price=second))
    reader.status(lambda status: status["ticks"] == 100)
    assert get(daemon, "/metrics")[0] == 200
    assert "refused for lack of descriptors" in daemon.finish(signal.SIGTERM)
    assert "100 ticks" in tickfit("replay", tmp_path / "journal").stderr


@pytest.mark.parametrize("kind", ["pipe", "socket"])
def test_a_full_log_holds_up_nothing(bus, kind):
    ours, theirs = os.pipe() if kind == "pipe" else (end.detach() for end in socket.socketpair())
    os.set_blocking(theirs, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(theirs, b"x" * 4096)
    os.set_blocking(theirs, True)
    feed, out = free_endpoint(), free_endpoint()
    command = [TICKFIT, "run", "--feed", feed, "--publish", out, "--http", "off"]
    with subprocess.Popen(command, stderr=theirs) as daemon:
        try:
            statuses = bus.subscriber(out, "status ")
            bus.publisher(feed).send(json_tick("A", price=1))
            wait_for(lambda: (status := json.loads(statuses.recv()[7:]))["ticks"] and status["lost_log_lines"])
            daemon.terminate()
            assert daemon.wait(PATIENCE) == 0
        finally:
            daemon.kill()
    assert os.get_blocking(theirs), "others who share the log are left as they were"
    os.close(ours)
    os.close(theirs)
