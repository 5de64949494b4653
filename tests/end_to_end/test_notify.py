"""`run --notify`, against a server of the test's own on loopback."""

import json
import signal
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from harness import PATIENCE, START, free_endpoint, get, json_tick, metrics, tickfit, wait_for

SECRET = "T0kenOfTheHook"
HANG = 0
SERIES = ["--fit", "ou", "--step", "tick", "--window", 250, "--every", 50, "--mute", "reversion,volatility"]
RULE = [*SERIES, "--alert", "high: ou.window_z > -100", "--stale-after", "1h"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.answers.pop(0) if self.server.answers else 200
        self.server.heads.add((self.path, self.headers["Content-Type"]))
        self.server.posts.append(body)
        if status == HANG:
            self.server.release.wait(PATIENCE)
            status = 200
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook():
    """It gives its `answers` in turn, and then 200."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.answers, server.heads, server.release = [], [], set(), threading.Event()
        server.handle_error = lambda *_: None
        server.url = f"http://127.0.0.1:{server.server_port}/hooks/{SECRET}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.release.set()
        server.shutdown()


def start(bus, *flags):
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, *flags)
    return daemon, bus.reader(daemon), bus.publisher(feed)


def price(second):
    return 100 + second * 37 % 11


def raise_alert(publisher, symbol):
    for second in range(310):
        publisher.send(json_tick(quote(symbol, safe=""), time=START + second, price=price(second)))


def posted(hook):
    return [(alert["series"], alert["kind"], alert["state"]) for post in hook.posts for alert in post["alerts"]]


@pytest.mark.threaded
def test_an_alert_is_retried_until_taken_and_the_url_shows_nowhere(bus, hook, tmp_path):
    hook.answers = [503]
    config = tmp_path / "daemon.toml"
    config.write_text(f'notify = "{hook.url}"\n')
    daemon, reader, publisher = start(bus, "-c", config, *RULE, "--http", "0", "--journal", tmp_path / "journal")
    raise_alert(publisher, "A")
    status = reader.status(lambda status: status["notify_sent"] == 1)
    assert hook.posts[0] == hook.posts[1]
    assert hook.posts[0]["text"].startswith("`A` high on: ou.window_z is")
    assert hook.heads == {(f"/hooks/{SECRET}", "application/json")}
    wait_for(lambda: metrics(daemon)["notify_sent_total"] == 1)
    config.write_text(f'notify = "{hook.url}2"\n')
    daemon.process.send_signal(signal.SIGHUP)
    daemon.logged("notify has changed")
    shown = [json.dumps(status), *(get(daemon, path)[1] for path in ["/metrics", "/healthz", "/api/overview"])]
    shown.append(daemon.finish(signal.SIGTERM))
    assert "notify: the server answered 503" in shown[-1]
    for flags in ([], ["-c", config]):
        done = tickfit("replay", tmp_path / "journal", *flags, "--report", tmp_path / "report.html")
        shown += [done.stdout, done.stderr, (tmp_path / "report.html").read_text()]
    shown += [path.read_text("latin-1") for path in (tmp_path / "journal").rglob("*") if path.is_file()]
    assert not any(SECRET in text for text in shown)


def test_a_bad_url_or_file_is_refused_unshown(hook, tmp_path):
    file = tmp_path / "hook"
    file.write_text(hook.url + "\n")
    file.chmod(0o644)
    run = ["run", "--feed", free_endpoint(), "--publish", free_endpoint(), "--http", "off"]
    for flags, message in [
        (["--notify", f"127.0.0.1/{SECRET}"], "HTTP or HTTPS"),
        (["--notify-file", hook.url], "never the URL itself"),
        (["--notify-file", file], "chmod 600"),
        (["--notify-file", file, "--notify", hook.url], "not both"),
        (["--notfy", hook.url], "notfy"),
    ]:
        said = tickfit(*run, *flags, code=2).stderr
        assert message in said
        assert SECRET not in said


@pytest.mark.parametrize("answer", [404, 307])
def test_a_refusal_or_redirect_is_counted_and_not_tried_again(bus, hook, tmp_path, answer):
    hook.answers = [answer]
    (tmp_path / "hook").write_text(hook.url + "\n")
    (tmp_path / "hook").chmod(0o600)
    daemon, reader, publisher = start(bus, "--notify-file", tmp_path / "hook", *RULE)
    raise_alert(publisher, "A")
    reader.status(lambda status: status["notify_failed"] == 1)
    assert f"gave up on 1 alert: the server answered {answer}" in daemon.finish(signal.SIGTERM)
    assert len(hook.posts) == 1


def test_symbols_stay_text(bus, hook):
    symbols = ["@channel", "<!here>", "[a](http://b)", "` @all `", "a\n# b", "&lt;@U1>"]
    _, _, publisher = start(bus, "--notify", hook.url, *RULE)
    for symbol in symbols:
        raise_alert(publisher, symbol)
    wait_for(lambda: len(posted(hook)) == len(symbols))
    assert {series for series, _, _ in posted(hook)} == set(symbols)
    lines = [line for post in hook.posts for line in post["text"].splitlines()]
    assert len(lines) == len(symbols)
    for line in lines:
        assert line.startswith("`")
        assert line.count("`") == 2
        assert not any(mark in line for mark in ["@", "<", ">", "&", "[", "://"])


@pytest.mark.threaded
def test_a_flood_behind_a_hanging_server_is_one_bounded_message(bus, hook):
    hook.answers = [HANG]
    daemon, reader, publisher = start(bus, "--notify", hook.url, *SERIES, "--stale-after", "100ms")
    publisher.send(json_tick("FIRST", price=1))
    wait_for(lambda: hook.posts)
    for number in range(1100):
        publisher.send(json_tick(f"S{number}", price=1))
    status = reader.status(lambda status: status["stale"] == 1101 and status["feeds"][0]["state"] == "stale")
    hook.release.set()
    status = reader.status(lambda status: status["notify_sent"] + status["notify_dropped"] == status["alerts"])
    daemon.finish(signal.SIGTERM)
    flood = hook.posts[-1]
    assert (len(flood["alerts"]), flood["dropped"]) == (1000, status["notify_dropped"])
    assert len(flood["text"].splitlines()) < 20
    assert "more: stale on" in flood["text"]


@pytest.mark.threaded
def test_a_hanging_server_does_not_hold_up_a_stop(bus, hook):
    hook.answers = [HANG]
    daemon, _, publisher = start(bus, "--notify", hook.url, *RULE)
    raise_alert(publisher, "A")
    wait_for(lambda: hook.posts)
    began = time.monotonic()
    assert "gave up on 1 alert" in daemon.finish(signal.SIGTERM)
    assert time.monotonic() - began < 8, "the request itself would end after 10 s"


def test_nothing_is_posted_for_history_or_a_restart(bus, hook, tmp_path):
    history = tmp_path / "history.csv"
    history.write_text("time,symbol,price\n" + "".join(f"{START + n},OLD,{price(n)}\n" for n in range(400)))
    flags = ["--notify", hook.url, *RULE[:-1], "100ms", "--journal", tmp_path / "journal"]
    for source in (["--history", history], []):
        daemon, reader, _ = start(bus, *flags, *source)
        reader.status(lambda status: status["stale"] == 1)
        wait_for(lambda reader=reader: reader.status() and b"alert.high.OLD" in dict(reader.alerts))
        daemon.finish(signal.SIGTERM)  # which sends whatever waits
    assert hook.posts == []
