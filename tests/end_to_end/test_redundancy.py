"""Ticks that reach a daemon by several paths, and what `publish` sends beside prices."""

import json
import random
import signal

import pytest
from harness import START, free_endpoint, json_tick

TICKS = 3000
FLAGS = ["--step", "tick", "--fit", "ou", "--window", 500, "--every", 250]


def numbered_ticks():
    generator = random.Random(1)
    price = 100.0
    for seq in range(TICKS):
        price += 0.05 * (100 - price) + generator.gauss(0, 0.05)
        yield json_tick("A", time=START + seq // 3, price=round(price, 2), seq=seq)


def two_paths(bus, bound):
    """A daemon, its reader, and two publishers that it hears."""
    ends = [free_endpoint()] * 2 if bound else [free_endpoint(), free_endpoint()]
    daemon = bus.daemon(*(["--feed-bind", ends[0]] if bound else ["--feed", ends[0], "--feed", ends[1]]), *FLAGS)
    return daemon, bus.reader(daemon), [bus.publisher(end, bind=not bound) for end in ends]


@pytest.mark.parametrize("bound", [False, True])
def test_two_lossy_paths_give_the_estimates_of_one_whole_feed(bus, bound):
    ticks = list(numbered_ticks())
    feed = free_endpoint()
    single = bus.reader(bus.daemon("--feed", feed, *FLAGS))
    publisher = bus.publisher(feed)
    for message in ticks:
        publisher.send(message)
    single.status(lambda status: status["ticks"] == TICKS)

    _, reader, publishers = two_paths(bus, bound)
    sent = 0
    for seq, message in enumerate(ticks):
        for path, each in enumerate(publishers):
            if seq % 100 != 50 + path:
                each.send(message)
                sent += 1
    status = reader.status(lambda status: status["messages"] == sent)
    assert [status[name] for name in ("ticks", "repeated", "missing", "restarts")] == [TICKS, sent - TICKS, 0, 0]
    assert [each["state"] for each in status["feeds"]] == ["live"] * len(status["feeds"])
    assert len(single.messages) > 10
    assert reader.messages == single.messages


@pytest.mark.parametrize("bound", [False, True])
def test_what_both_paths_lost_is_a_gap_without_another_tick(bus, bound):
    daemon, reader, publishers = two_paths(bus, bound)
    for each in publishers:
        for seq in (1, 2, 5):
            each.send(json_tick("A", time=START + seq, price=seq, seq=seq))
    status = reader.status(lambda status: status["ticks"] == 3 and status["messages"] == 6)
    assert (status["gaps"], status["missing"], status["repeated"]) == (1, 2, 3)
    assert "2 lost" in daemon.finish(signal.SIGTERM)


def test_a_split_is_no_sign_of_life(bus):
    feed = free_endpoint()
    reader = bus.reader(bus.daemon("--feed", feed))
    bus.publisher(feed, b"adjust.").send(b'adjust.A {"ratio":4}')
    status = reader.status(lambda status: status["messages"] == 1)
    assert (status["feeds"][0]["state"], status["malformed"]) == ("waiting", 0)


def test_publish_sends_the_splits_of_actions_first_and_does_not_count_them(bus, tmp_path):
    (tmp_path / "actions.csv").write_text("date,symbol,ratio\n2030-06-09,A,7\n2030-06-09,B,2\n")
    (tmp_path / "ticks.csv").write_text(f"time,symbol,price\n{START},A,1\n{START + 1},A,2\n")
    feed = free_endpoint()
    flags = ["--actions", tmp_path / "actions.csv", "--symbols", "A", "--speed", 10, "--bind", feed]
    publisher = bus.start("publish", tmp_path / "ticks.csv", *flags)
    subscriber = bus.subscriber(feed, "adjust.")
    subscriber.subscribe("tick.")
    assert subscriber.recv() == b'adjust.A {"ratio":7,"date":"2030-06-09"}'
    assert [json.loads(subscriber.recv().split(b" ")[1])["seq"] for _ in range(2)] == [1, 2]
    assert "sent 2 ticks" in publisher.finish()
