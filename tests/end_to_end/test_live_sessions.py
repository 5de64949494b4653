"""Daily fits watched live: histories, marks, the end of a session, splits on the bus, and wrong clocks."""

import datetime as dt
import json
import signal
import time

import pytest
from harness import PATIENCE, ROOT, START, free_endpoint, json_tick, replay, tickfit, values, wait_for

DAYS = [line.split(",") for line in (ROOT / "tests/markets/aligned.csv").read_text().splitlines()[1:]]
CONFIG = """
fit = "ou"
symbols = []
mark = "1s"
alert = ["wide: |ou.z| > 2 until 1"]
[spreads.S]
legs = ["A", "B"]
weights = {weights}
"""
HOURS = 'hours = "09:30-16:00"\nhours_zone = "UTC"\n'
STRETCHED_DAY = 950


def daily_file(path, days):
    path.write_text("\n".join(["Date,A,B", *map(",".join, days)]))
    return path


def config(folder, weights="[1, -1]", more=""):
    (folder / "desk.toml").write_text(more + CONFIG.format(weights=weights))
    return folder / "desk.toml"


def intraday(first, end):
    """Each day's ticks stand at the prices of the day before, and at its own close from 15:30. On one day A is far up
    from 11:00 to noon."""
    for day in range(first, end):
        for minute in range(570, 960, 30):
            _, a, b = DAYS[day if minute >= 930 else day - 1]
            stamp = f"{DAYS[day][0]}T{minute // 60:02}:{minute % 60:02}:00Z"
            yield stamp, "A", float(a) + 20 * (day == STRETCHED_DAY and 660 <= minute < 720)
            yield stamp, "B", float(b)


def start(bus, *args):
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, *args)
    return daemon, bus.reader(daemon), bus.publisher(feed, b"adjust.A" if "-c" in args else b"adjust.")


def fresh(reader, topic=b"est."):
    messages = (json.loads(payload) for name, payload in reader.messages if name.startswith(topic))
    return [each for each in messages if "snapshot" not in each]


def wait_until(reader, condition):
    reader.status(lambda _: condition())


@pytest.mark.threaded
@pytest.mark.parametrize(("weights", "more"), [("[1, -1]", ""), ('"estimated"', HOURS)])
def test_a_history_and_intraday_ticks_give_the_estimates_of_daily_closes(bus, tmp_path, weights, more):
    desk = config(tmp_path, weights, more)
    expected = replay(daily_file(tmp_path / "all.csv", DAYS), "-c", desk)[-101:-1]
    assert expected[0]["as_of"][:10] == DAYS[900][0]
    history = daily_file(tmp_path / "history.csv", DAYS[:900])
    daemon, reader, feed = start(bus, "-c", desk, "--history", history, "--journal", tmp_path / "journal")
    feed.send(b'recording {"v":1,"state":"begin"}')  # so that a slow machine sheds nothing
    ticks = list(intraday(900, 1000))
    for stamp, symbol, price in ticks:
        feed.send(json_tick(symbol, time=stamp, price=price))
    for symbol, price in zip("AB", DAYS[-1][1:], strict=True):
        feed.send(json_tick(symbol, time=DAYS[-1][0], price=float(price)))
    wait_until(reader, lambda: len(fresh(reader)) == 100)
    assert fresh(reader) == expected

    # The alert comes at 11:00: live, in the journal's replay, and in a replay of the same files.
    daemon.finish(signal.SIGTERM)
    live = [each for each in (json.loads(payload) for _, payload in reader.alerts) if each["kind"] == "wide"]
    assert (f"{DAYS[STRETCHED_DAY][0]}T11:00:00Z", "on") in [(each["time"], each["state"]) for each in live]
    assert all(each["time"] > DAYS[899][0] for each in live)
    (tmp_path / "ticks.csv").write_text("\n".join(["time,symbol,price", *(",".join(map(str, each)) for each in ticks)]))
    for inputs in ((tmp_path / "journal",), (history, tmp_path / "ticks.csv", "-c", desk, "--step", "session")):
        lines = replay(*inputs, "--alert-log", tmp_path / "alerts")
        marks = [{**each, "mark": True} for each in fresh(reader, b"mark.S")]
        assert [each for each in lines if "mark" in each] == marks
        assert [each for each in lines if "fit" in each and each["as_of"] > DAYS[900][0]][:99] == expected[:99]
        logged = [json.loads(line) for line in (tmp_path / "alerts").read_text().splitlines()]
        new = [each for each in logged if each["kind"] == "wide" and each["time"] > DAYS[900][0] + "T09"]
        assert new == [each for each in live if "restored" not in each]


def test_a_mark_holds_a_price_against_the_latest_estimate(tmp_path):
    ticks = [f"{DAYS[900][0]}T10:00:{tenth / 10:04.1f}Z,A,{100 + tenth / 10}" for tenth in range(30)]
    (tmp_path / "ticks.csv").write_text("\n".join(["time,symbol,price", *ticks]))
    files = (tmp_path / "days.csv", tmp_path / "ticks.csv")
    tickfit("simulate", "ou", "--ticks", 900, "--step", "1d", "--kappa", 1e-6, "--sigma", 0.003, "--symbol", "A",
            "--start", "2020-01-01", "-o", files[0])  # fmt: skip
    lines = replay(*files, "--step", "session", "--fit", "ou", "--mark", "1s")
    marks = [each for each in lines if each.get("mark")]
    estimate = values(lines[899])
    deviation = estimate["sigma"] / (2 * estimate["kappa"]) ** 0.5
    assert [each["last"] for each in marks] == [100, 101, 102]
    assert [each["z"] for each in marks] == pytest.approx([(x - estimate["mean"]) / deviation for x in (100, 101, 102)])


@pytest.mark.parametrize("hours", ["", HOURS])
@pytest.mark.parametrize("stamp", [lambda date: date, lambda date: date + "T00:00:00Z"])
def test_both_closes_of_a_day_give_that_days_estimate(bus, tmp_path, hours, stamp):
    desk = config(tmp_path, more=hours)
    _, reader, feed = start(bus, "-c", desk, "--history", daily_file(tmp_path / "history.csv", DAYS[:900]))
    expected = replay(daily_file(tmp_path / "all.csv", DAYS[:903]), "-c", desk)
    for day in range(900, 903):
        for symbol, price in zip("AB", DAYS[day][1:], strict=True):
            feed.send(json_tick(symbol, time=stamp(DAYS[day][0]), price=float(price)))
        wait_until(reader, lambda day=day: len(fresh(reader)) == day - 899)
    assert fresh(reader) == expected[900:903]


def test_a_session_closes_at_its_end_with_no_tick_and_the_journal_repeats_that(bus, tmp_path):
    args = ("--step", "session", "--fit", "ou", "--hours", "09:30-16:00", "--hours-zone", "UTC")
    daemon, reader, feed = start(bus, *args, "--journal", tmp_path / "journal")
    for clock, price in (("15:59:57", 10), ("15:59:58", 11), ("15:59:59", 12)):
        feed.send(json_tick("A", time=f"2024-01-02T{clock}Z", price=price))
    wait_until(reader, lambda: fresh(reader))
    daemon.finish(signal.SIGTERM)
    assert [(each["time"], each["last"]) for each in fresh(reader)] == [("2024-01-02T16:00:00Z", 12)]
    assert replay(tmp_path / "journal") == fresh(reader)


def test_a_history_that_ends_with_today_leaves_today_open(bus, tmp_path):
    today = dt.datetime.fromtimestamp(time.time() + PATIENCE - 1, dt.UTC).date()
    wait_for(lambda: dt.datetime.now(dt.UTC).date() == today)
    days = [(str(today - dt.timedelta(299 - day)), a, b) for day, (_, a, b) in enumerate(DAYS[:300])]
    _, reader, feed = start(bus, "-c", config(tmp_path), "--history", daily_file(tmp_path / "history.csv", days))
    feed.send(json_tick("A", price=150))
    feed.send(json_tick("B", price=float(days[-1][2])))
    wait_until(reader, lambda: fresh(reader, b"mark."))
    mark = fresh(reader, b"mark.")[0]
    assert (mark["as_of"][:10], mark["last"]) == (days[-2][0], pytest.approx(150 - float(days[-1][2])))


def test_a_split_on_the_bus_is_applied_and_journalled_and_a_restart_takes_the_history_once(bus, tmp_path):
    history = daily_file(tmp_path / "history.csv", DAYS[:900])
    args = ("--history", history, "--fit", "ou", "--journal", tmp_path / "journal")
    daemon, reader, feed = start(bus, *args)
    feed.send(b'adjust.A {"ratio":4}')
    feed.send(json_tick("A", time=DAYS[900][0], price=float(DAYS[900][1]) / 4))
    wait_until(reader, lambda: fresh(reader))
    daemon.finish(signal.SIGTERM)
    unsplit = replay(daily_file(tmp_path / "all.csv", DAYS[:901]), "--fit", "ou", "--symbols", "A")[-1]
    [estimate] = fresh(reader)
    assert (estimate["n"], estimate["flags"]) == (901, [])
    assert values(estimate)["realized_vol"] == pytest.approx(values(unsplit)["realized_vol"] / 4)

    start(bus, *args)[0].finish(signal.SIGTERM)
    of_a = [each for each in replay(tmp_path / "journal") if each["series"] == "A"]
    assert [each["n"] for each in of_a] == [900, 901, 901]
    assert of_a[1] == estimate
    assert values(of_a[2]) == values(estimate)


def test_estimates_resume_after_a_clock_was_a_day_ahead_and_after_a_restart(bus, tmp_path):
    args = ("--fit", "ou", "--window", 300, "--journal", tmp_path / "journal")
    daemon, reader, feed = start(bus, *args)
    for second in range(600):
        for symbol in range(50):
            stamp = START + second + 86400 * (300 <= second < 365)
            feed.send(json_tick(f"S{symbol}", time=stamp, price=100 + (second * second + symbol) % 17))
    status = reader.status(lambda status: status["ticks"] == 30_000)
    assert (status["late"], status["wild_time"]) == (0, 50 * 65)
    assert len({topic for topic, _ in reader.alerts if topic.startswith(b"alert.clock_jump.")}) == 50
    daemon.finish(signal.SIGTERM)
    start(bus, *args)[0].finish(signal.SIGTERM)
    restored = [each for each in replay(tmp_path / "journal") if "restored" in each["flags"]]
    assert len(restored) == 50
    assert {each["as_of"] for each in restored} == {"2026-01-01T10:09:58Z"}
    assert all({"spans_break", "clock_jump"} <= set(each["flags"]) for each in restored)
