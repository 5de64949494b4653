"""The HTTP server, its metrics and health, `watch`'s warnings, and the example service."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from harness import PATIENCE, ROOT, START, TICKFIT, free_endpoint, get, json_tick, metrics, tickfit, wait_for

ANY_PORT = ("--http", "127.0.0.1:*")
PROMTOOL = shutil.which("promtool") or shutil.which(ROOT / "build/promtool/usr/bin/promtool")


def dial(daemon):
    return socket.create_connection(("127.0.0.1", urlsplit(daemon.http).port), timeout=PATIENCE)


def answer_to(daemon, request):
    with dial(daemon) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


@pytest.mark.threaded
def test_the_metrics_hold_every_count_of_the_status(bus):
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, "--every", 1, "--stale-after", "1h", *ANY_PORT)
    reader, publisher = bus.reader(daemon), bus.publisher(feed)
    for second, seq in [(0, 1), (1, 2), (2, 3), (3, 9), (1, 10)]:
        publisher.send(json_tick("A", time=START + second, price=second, seq=seq))
    publisher.send(b"tick.A {oops")
    status = reader.status(lambda status: status["messages"] == 6)
    page = wait_for(lambda: (page := metrics(daemon))["messages_total"] == 6 and page)
    gauges = {"queued": "queued_ticks", "stale": "stale_symbols"}
    counts = {name: value for name, value in status.items() if isinstance(value, int) and name != "v"}
    assert (counts["missing"], counts["late"], counts["malformed"]) == (5, 1, 1)
    for name, value in counts.items():
        forms = [gauges.get(name, name), f"{name}_total", f'irregular_total{{kind="{name}"}}']
        assert [page[form] for form in forms if form in page] == [value], name
    assert page[f'feed_live{{feed="1",endpoint="{feed}"}}'] == page["healthy"] == 1
    daemon.finish(signal.SIGTERM)


@pytest.mark.skipif(not PROMTOOL, reason="promtool is not installed")
def test_promtool_accepts_the_metrics_whatever_the_names(bus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ipc")
    feed = f'ipc://{folder}/a"b\\c}} 1\nforged 1'
    daemon = bus.daemon("--feed", feed, "--feed", feed, "--stale-after", "100ms", *ANY_PORT)
    publisher = bus.publisher(feed)
    for symbol in ['a"b', "<img%20src=x>", "x%0Aforged%201", "../x"]:
        publisher.send(json_tick(symbol, price=1))
    wait_for(lambda: metrics(daemon).get("stale_symbols"))
    page = get(daemon, "/metrics")[1]
    checked = subprocess.run([PROMTOOL, "check", "metrics"], input=page, text=True, capture_output=True, check=False)
    assert (checked.returncode, checked.stderr) == (0, "")
    assert all(line.startswith(("# ", "tickfit_")) for line in page.splitlines())
    assert r'/a\"b\\c} 1\\x0aforged 1"}' in page
    for name in re.findall(r"# TYPE tickfit_(\w+)", page):
        assert f"`{name}`" in (ROOT / "docs/operations.md").read_text()


def test_health_names_a_stale_feed_until_it_returns(bus):
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, "--stale-after", "500ms", *ANY_PORT)
    wait_for(lambda: get(daemon, "/healthz") == (200, "ok\n"))
    publisher = bus.publisher(feed)
    publisher.send(json_tick("A", price=1))
    wait_for(lambda: get(daemon, "/healthz")[0] == 503)
    assert get(daemon, "/healthz")[1].startswith(f"{feed}: stale, no tick for")
    assert metrics(daemon)["healthy"] == 0
    wait_for(lambda: publisher.send(json_tick("A", price=1)) or get(daemon, "/healthz")[0] == 200)


def test_health_names_a_stalled_loop(bus, tmp_path):
    config = tmp_path / "daemon.toml"
    config.write_text("")
    daemon = bus.daemon("--feed", free_endpoint(), "-c", config, *ANY_PORT)
    wait_for(lambda: get(daemon, "/healthz")[0] == 200)
    config.unlink()
    os.mkfifo(config)  # reading it blocks the loop, as a hung disk would
    daemon.process.send_signal(signal.SIGHUP)
    with dial(daemon) as idle:
        wait_for(lambda: "the event loop has been stalled" in get(daemon, "/healthz")[1])
        assert idle.recv(1) == b"", "an idle connection is closed"
    config.write_text("")
    wait_for(lambda: get(daemon, "/healthz")[0] == 200)


@pytest.mark.threaded
def test_only_small_reads_by_our_own_names_are_served(bus):
    daemon = bus.daemon("--feed", free_endpoint(), "--http-names", "Quant.example", *ANY_PORT)
    for host in ["localhost", "127.0.0.1:9", "[::1]:9", "quant.EXAMPLE:80"]:
        assert get(daemon, "/metrics?x=1", Host=host)[0] == 200
    for host in ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "192.0.2.1", ""]:
        assert get(daemon, "/metrics", Host=host)[0] == 403
    assert get(daemon, "/metrics", "POST")[0] == 405
    assert get(daemon, "/../etc/passwd")[0] == 404
    assert get(daemon, "/metrics", Cookie="x" * 9000)[0] == 431
    for request, code in [
        (b"\x00junk\r\n\r\n", b"400"),
        (b"GET /metrics HTTP/1.1\r\n\r\n", b"403"),
        (b"GET /metrics HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5\r\n\r\nhello", b"413"),
        (b"HEAD /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n", b"200"),
    ]:
        answer = answer_to(daemon, request)
        assert answer.split()[1] == code
    assert answer.endswith(b"\r\n\r\n"), "a HEAD has no body"
    daemon.finish(signal.SIGTERM)


@pytest.mark.threaded
def test_too_many_connections_are_turned_away_and_ticks_go_on(bus):
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, *ANY_PORT)
    reader, publisher = bus.reader(daemon), bus.publisher(feed)
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(dial(daemon)) for _ in range(65)]
        assert held[-1].recv(1) == b""
        held[0].sendall(b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert held[0].recv(12) == b"HTTP/1.1 200"
        publisher.send(json_tick("A", price=1))
        reader.status(lambda status: status["ticks"] == 1)
    reader.status()
    assert get(daemon, "/metrics")[0] == 200
    with dial(daemon):
        daemon.finish(signal.SIGTERM)


def test_a_taken_port_is_an_error_only_if_it_was_asked_for(bus):
    own = ["run", "--feed", free_endpoint(), "--publish", "tcp://127.0.0.1:*"]
    first = bus.daemon("--feed", free_endpoint(), "--http", 0)
    assert "cannot bind" in tickfit(*own, "--http", urlsplit(first.http).netloc, code=1).stderr
    for bad in ["localhost:port", "127.0.0.1", "127.0.0.1:70000", ""]:
        assert "a host and a port" in tickfit(*own, "--http", bad, code=2).stderr
    assert bus.daemon("--feed", free_endpoint(), "--http", "off").http is None
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # taken already
            stack.enter_context(socket.create_server(("127.0.0.1", 5557)))
        second = bus.start(*own)
        second.logged(r"127.0.0.1:5557.*going on without HTTP[\s\S]*estimates on")
    second.finish(signal.SIGTERM)


def test_watch_hides_repeats_and_tells_of_stale_series_and_a_silent_daemon(bus, tmp_path, terminal):
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, "--fit", "ou", "--every", 1, "--stale-after", "200ms")
    reader, publisher = bus.reader(daemon), bus.publisher(feed)
    for second in range(4):
        publisher.send(json_tick("A", time=START + second, price=second))
    reader.status(lambda status: status["stale"] == 1)
    with (tmp_path / "jsonl").open("w") as out:
        lines = bus.start("watch", "--connect", daemon.endpoint, "--format", "jsonl", stdout=out)
    lines.logged("STALE symbols: A")
    drawn_on, read_screen = terminal
    drawn = bytearray()

    def shows(pattern):
        drawn.extend(read_screen())
        return re.search(pattern, drawn, re.DOTALL)

    bus.start("watch", "--connect", daemon.endpoint, stdout=drawn_on)  # sets off a snapshot that the first has had
    wait_for(lambda: shows(rb"\nA +STALE"))
    reader.status(lambda _: len(reader.messages) >= 5)
    daemon.finish(signal.SIGTERM)
    wait_for(lambda: shows(rb"THE DAEMON IS SILENT.*\nA +STALE"))
    lines.logged("THE DAEMON IS SILENT")
    lines.finish(signal.SIGINT)
    assert [json.loads(line)["seq"] for line in (tmp_path / "jsonl").read_text().splitlines()] == [3]


def test_the_example_config_runs_and_reloads(bus, tmp_path):
    own = ["--feed", free_endpoint(), "--journal", tmp_path / "journal", *ANY_PORT]
    daemon = bus.daemon("-c", ROOT / "examples/tickfit.toml", *own)
    daemon.process.send_signal(signal.SIGHUP)
    wait_for(lambda: metrics(daemon).get("reloads_total"))
    daemon.finish(signal.SIGTERM)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_example_unit_as_hardened(tmp_path):
    unit = tmp_path / "tickfit.service"
    unit.write_text((ROOT / "examples/tickfit.service").read_text().replace("/usr/bin/tickfit", TICKFIT))
    for check in (["verify"], ["security", "--offline=true", "--threshold=20"]):
        done = subprocess.run(["systemd-analyze", *check, unit], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "tickfit.service" not in done.stderr
