"""Alerts on the bus and in backtests."""

import itertools
import json
import random
import signal

import pytest
from harness import START, free_endpoint, json_tick, tickfit

RULE = ["--alert", "wide: |ou.z| > 2.5 until 1"]


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    """A reverts, with volatility that triples at 2,000 s. `a b` seldom moves."""
    chance, level, thin, rows = random.Random(3), 0, 0, ["time,symbol,price"]
    for second in range(3000):
        level += -0.1 * level + chance.gauss(0, 1 if second < 2000 else 3)
        thin += chance.choice((-1, 1)) * (chance.random() < 0.1)
        rows += [f"{START + second},A,{100 + level:.4f}", f"{START + second},a b,{100 + thin}"]
    path = tmp_path_factory.mktemp("alerts") / "market.csv"
    path.write_text("\n".join(rows))
    return path


def logged(market, *flags):
    return tickfit("replay", market, "--window", 1000, *flags, "-o", "/dev/null", "--alert-log", "-").stdout


def test_a_backtest_shows_the_alerts_that_fire_live(bus, market, tmp_path):
    lines = logged(market, *RULE).encode().splitlines()
    feed = free_endpoint()
    flags = ["--feed", feed, "--window", 1000, *RULE, "--stale-after", "1h", "--journal", tmp_path / "journal"]
    daemon = bus.daemon(*flags)
    reader = bus.reader(daemon)
    bus.start("publish", market, "--speed", "max", "--bind", feed).finish()
    status = reader.status(lambda status: status["ticks"] == 6000)
    assert [payload for _, payload in reader.alerts] == lines
    assert status["alerts"] == len(lines)
    assert b"alert.thin.a%20b" in dict(reader.alerts)
    late = json.loads(bus.subscriber(daemon.endpoint, "alert.reversion.A ").recv().split(b" ", 1)[1])
    assert (late["state"], late["snapshot"]) == ("on", True)

    daemon.finish(signal.SIGTERM)
    restored = bus.subscriber(bus.daemon(*flags).endpoint, "alert.reversion.A ").recv()
    assert b'"restored":true' in restored

    alerts = [each for each in map(json.loads, lines) if each["series"] == "A"]
    for kind in ("reversion", "volatility", "wide"):
        states = [each["state"] for each in alerts if each["kind"] == kind]
        assert states
        assert states == (["on", "off"] * len(states))[: len(states)]
    regime = next(each for each in alerts if each["kind"] == "volatility")
    assert regime["direction"] == "up"
    assert "10:33:20" < regime["time"][11:19] < "10:36:20"
    assert all(abs(each["value"]) > 2.5 for each in alerts if (each["kind"], each["state"]) == ("wide", "on"))


def test_the_table_lists_alerts_and_they_can_be_muted(market):
    assert "volatility is up" in tickfit("replay", market, "--window", 1000).stdout
    assert logged(market, "--mute", "reversion,volatility") == ""


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("ou.z > 2", "must be like"),
        ("a: ou.z >= 2", "must be like"),
        ("a: ou.z > 2 until", "must be like"),
        ("a: ou.z > two", "must be a number"),
        ("a: ou.zed > 2", "a parameter of ou: kappa"),
        ("a: hurst.hurst < 0.4", "add it to --fit"),
        ("a: ou.z > 2 until 3", "no higher"),
        ("a.b: ou.z > 2", "letters, digits"),
        ("stale: ou.z > 2", "the name of another"),
    ],
)
def test_a_bad_rule_is_refused(market, rule, cause):
    assert cause in tickfit("replay", market, "--alert", rule, code=2).stderr


def test_silence_raises_alerts_once_on_and_once_off(bus):
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, "--stale-after", "300ms", "--group", "G=A,B")
    reader, publisher = bus.reader(daemon), bus.publisher(feed)
    topics = (b"alert.stale.A", b"alert.stale.G", f"alert.feed.{feed}".encode())

    def states(topic):
        alerts = [json.loads(payload) for each, payload in reader.alerts if each == topic]
        return [each["state"] for each in alerts if "snapshot" not in each]

    def tick_both():
        for symbol in "AB":
            publisher.send(json_tick(symbol, price=1))

    reader.status(lambda _: tick_both() or all("off" in states(topic) for topic in topics))
    reader.status(lambda _: all(states(topic)[-1] == "on" for topic in topics))
    for topic in topics:
        assert all(first != second for first, second in itertools.pairwise(states(topic)))
