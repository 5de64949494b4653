"""CURVE on every socket, key files, and the refusal to bind off loopback."""

import http.client
import signal
from urllib.parse import urlsplit

import pytest
import zmq
from harness import PATIENCE, START, free_endpoint, get, json_tick, tickfit, wait_for

ELSEWHERE = "192.0.2.1"  # kept for documentation, so a bind that is let through fails, and exposes nothing


@pytest.fixture
def keys(tmp_path):
    for name in ["daemon", "friend", "stranger"]:
        tickfit("keygen", tmp_path / name)
    return tmp_path


def curve_options(keys, name):
    return {
        "curve_serverkey": (keys / "daemon.pub").read_bytes().split()[0],
        "curve_publickey": (keys / f"{name}.pub").read_bytes().split()[0],
        "curve_secretkey": (keys / name).read_bytes().split()[1],
    }


def client_flags(keys, name):
    return ["--key-file", keys / name, "--server-key", keys / "daemon.pub"]


def test_keygen_makes_a_private_pair_and_overwrites_nothing(tmp_path):
    path = tmp_path / "key"
    done = tickfit("keygen", path)
    secret = path.read_text().split()[1]
    assert zmq.curve_public(secret.encode()).decode() == done.stdout.strip()
    assert (tmp_path / "key.pub").read_text() == f"{done.stdout.strip()} key\n"
    assert path.stat().st_mode & 0o777 == 0o600
    assert secret not in done.stdout + done.stderr
    assert "never overwritten" in tickfit("keygen", path, code=1).stderr
    assert secret in path.read_text()
    path.unlink()
    tickfit("keygen", path, code=1)
    assert not path.exists()


@pytest.mark.threaded
def test_only_listed_keys_read_estimates(bus, keys):
    (keys / "readers").write_text("# the desk\n\n" + (keys / "friend.pub").read_text())
    (keys / "daemon.toml").write_text(
        'key_file = "daemon"\nallow = ["readers"]\nhttp_names = ["a"]\n[watch]\nserver_key = "daemon.pub"\n'
    )
    daemon = bus.daemon("--feed", free_endpoint(), "-c", keys / "daemon.toml")
    stranger = curve_options(keys, "stranger")
    refused = [bus.subscriber(daemon.endpoint, **stranger), bus.subscriber(daemon.endpoint)]
    friend = bus.reader(daemon, **curve_options(keys, "friend"))
    assert daemon.logged(r"refused a client.* key (\S+) is not listed")[1] == stranger["curve_publickey"].decode()

    watch = ["watch", "--connect", daemon.endpoint]
    assert "has refused our key" in tickfit(*watch, *client_flags(keys, "stranger"), code=1).stderr
    bus.start(*watch, "-c", keys / "daemon.toml", "--key-file", keys / "friend").logged("watching")

    daemon.process.send_signal(signal.SIGHUP)
    friend.status(lambda status: status["reloads"] == 1)
    (keys / "readers").write_text((keys / "stranger.pub").read_text())
    daemon.process.send_signal(signal.SIGHUP)
    daemon.logged("reload refused.*keys in a key file have changed")
    friend.status()
    assert not any(each.poll(0) for each in refused)
    daemon.finish(signal.SIGTERM)


@pytest.mark.threaded
def test_a_key_that_may_read_may_not_send(bus, keys, simulated):
    feed = free_endpoint()
    lists = ["--feed-allow", keys / "friend.pub", "--allow", keys / "stranger.pub"]
    daemon = bus.daemon("--feed-bind", feed, "--key-file", keys / "daemon", *lists)
    reader = bus.reader(daemon, **curve_options(keys, "stranger"))
    publish = ["publish", simulated, "--speed", "max", "--connect", feed]
    assert "has refused our key" in tickfit(*publish, *client_flags(keys, "stranger"), code=1).stderr
    plain = bus.socket(zmq.PUB)
    plain.connect(feed)
    tickfit(*publish, *client_flags(keys, "friend"))
    plain.send(json_tick("FORGED", price=1))
    reader.status(lambda status: status["ticks"] >= 6000)
    assert reader.status()["ticks"] == 6000
    daemon.finish(signal.SIGTERM)


@pytest.mark.threaded
def test_a_feed_with_curve_serves_only_a_listed_daemon(bus, keys, simulated):
    feed = free_endpoint()
    server = ["--key-file", keys / "friend", "--bind-allow", keys / "daemon.pub"]
    publisher = bus.start("publish", simulated, "--speed", "max", "--bind", feed, *server)
    dial = ["--feed", feed, "--feed-key", keys / "friend.pub", "--key-file"]
    unlisted = bus.reader(bus.daemon(*dial, keys / "stranger"))
    publisher.logged("refused a client")
    listed = bus.reader(bus.daemon(*dial, keys / "daemon"))
    publisher.finish()
    listed.status(lambda status: status["ticks"] == 6000)
    assert unlisted.status()["ticks"] == 0
    assert publisher.log().count("refused a client") == 1


def test_binding_off_loopback_takes_keys_or_leave(keys, simulated):
    far = f"tcp://{ELSEWHERE}:5555"
    run = ["run", "--feed", free_endpoint()]
    local = ["--publish", "tcp://127.0.0.1:*"]
    for command, allow in [
        ([*run, "--http", "off", "--publish", far], "--allow"),
        (["run", "--http", "off", *local, "--feed-bind", far], "--feed-allow"),
        (["publish", simulated, "--bind", far], "--bind-allow"),
    ]:
        assert "--insecure-bind" in tickfit(*command, code=2).stderr
        for leave in (["--insecure-bind"], ["--key-file", keys / "daemon", allow, keys / "friend.pub"]):
            assert "cannot bind" in tickfit(*command, *leave, code=1).stderr
    http = [*run, *local, "--http", f"{ELSEWHERE}:5557"]
    assert "--insecure-http" in tickfit(*http, "--insecure-bind", code=2).stderr
    (keys / "open.toml").write_text("insecure_http = true\ninsecure_bind = true\n")
    assert "cannot bind" in tickfit(*http, "-c", keys / "open.toml", code=1).stderr


def test_keys_half_set_up_are_refused_and_no_secret_is_shown(keys):
    secret = (keys / "daemon").read_text().split()[1]
    (keys / "empty").write_text("# nobody\n")
    (keys / "junk").write_text("short\n")
    (keys / "stranger").chmod(0o644)
    own, friend = ["--key-file", keys / "daemon"], keys / "friend.pub"
    for flags, cause in [
        (own, "protects nothing"),
        (["--allow", friend], "needs --key-file"),
        ([*own, "--feed-allow", friend], "protects nothing"),
        ([*own, "--allow", keys / "daemon"], "this is a secret key"),
        ([*own, "--allow", keys / "empty"], "holds no key"),
        ([*own, "--allow", keys / "junk"], "junk:1: not a public key"),
        ([*own, "--allow", keys / "absent"], "No such file"),
        (["--key-file", friend, "--allow", friend], "not a secret key"),
        (["--key-file", keys / "stranger", "--allow", friend], "chmod 600"),
        ([f"--key-file={secret}", "--allow", friend], "never the key itself"),
    ]:
        run = ["run", "--feed", free_endpoint(), "--publish", "tcp://127.0.0.1:*", "--http", "off"]
        error = tickfit(*run, *flags, code=2).stderr
        assert cause in error
        assert secret not in error


def keyed_daemon(bus, keys, *flags):
    return bus.daemon("--key-file", keys / "daemon", "--allow", keys / "friend.pub", "--http", "0", *flags)


def test_with_keys_the_pages_and_the_api_need_the_token(bus, keys):
    feed = free_endpoint()
    daemon = keyed_daemon(bus, keys, "--feed", feed, "--step", "tick", "--stale-after", "100ms")
    assert (keys / "daemon.token").stat().st_mode & 0o777 == 0o600
    token = (keys / "daemon.token").read_text().strip()
    publisher = bus.publisher(feed)
    for second in range(100):
        publisher.send(json_tick("HIDDEN", time=START + second, price=4321.5))
    wait_for(lambda: "HIDDEN" in get(daemon, "/api/estimates", Authorization=f"Bearer {token}")[1])
    for path in ["/", "/api/overview", "/api/events", "/api/estimates", "/api/alerts", "/api/series?series=HIDDEN"]:
        assert get(daemon, path)[0] == 401
    for wrong in ["", token[:-1], token + "0", token[:-1] + "x"]:
        assert get(daemon, f"/api/alerts?token={wrong}", Authorization=f"Bearer {wrong}")[0] == 401
    wait_for(lambda: "tickfit_stale_symbols 1" in get(daemon, "/metrics")[1])
    for path in ["/healthz", "/metrics"]:
        code, text = get(daemon, path)
        assert code != 401
        assert not any(secret in text for secret in ["HIDDEN", "4321.5", token])

    browser = http.client.HTTPConnection(urlsplit(daemon.http).netloc, timeout=PATIENCE)
    browser.request("GET", f"/?token={token}")
    with browser.getresponse() as answer:
        assert (answer.status, answer.headers["Location"]) == (303, "./")
        cookie = answer.headers["Set-Cookie"].split(";")[0]
    assert get(daemon, "/", Cookie=f"other=1; {cookie}")[0] == 200
    assert token not in daemon.finish(signal.SIGTERM)
    assert get(keyed_daemon(bus, keys, "--feed", feed), f"/api/alerts?token={token}")[0] == 200


def test_the_token_may_be_waived_or_asked_for_with_no_keys(bus, keys):
    feed = ["--feed", free_endpoint()]
    assert get(keyed_daemon(bus, keys, *feed, "--http-open"), "/api/alerts")[0] == 200
    own = [*feed, "--http", "0", "--http-token-file", keys / "token"]
    assert get(bus.daemon(*own), "/api/alerts")[0] == 401
    (keys / "token").write_text("short\n")
    assert "16 to 256" in tickfit("run", *own, code=2).stderr
    (keys / "token").chmod(0o644)
    assert "chmod 600" in tickfit("run", *own, code=2).stderr


def test_with_nowhere_to_keep_a_token_the_pages_are_closed(bus, keys):
    (keys / "daemon.token").symlink_to(keys / "absent/token")
    daemon = keyed_daemon(bus, keys, "--feed", free_endpoint())
    assert "give --http-token-file" in daemon.log()
    assert get(daemon, "/api/alerts?token=", Authorization="Bearer ")[0] == 401
