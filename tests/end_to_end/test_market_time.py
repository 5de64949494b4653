"""Sessions, units, splits and rolls in files. The files in tests/markets are invented."""

import csv
import datetime as dt
import io
import itertools
import json
import math
import random

import pytest
from harness import DATA, ROOT, START, needs_data, replay, tickfit, values

MARKETS = ROOT / "tests/markets"
HOURS = ("--hours", "09:30-16:00", "--hours-zone", "UTC")
UNADJUSTED = DATA / "universes/lean_unadjusted.csv.gz"


def closing(*args):
    return replay(*args, "--fit", "ou")[-1]


def rows(*args):
    return list(csv.DictReader(io.StringIO(tickfit("replay", *args, "--fit", "ou", "--format", "csv").stdout)))


def weekdays(count):
    days = (dt.date(2024, 1, 1) + dt.timedelta(day) for day in range(2 * count))
    return [day for day in days if day.weekday() < 5][:count]


def sessions(path, count, gap=dt.timedelta(seconds=20)):
    """Ticks from 09:30 until just before 16:00."""
    chance = random.Random(1)
    lines, level = ["time,symbol,price"], 0
    for day in weekdays(count):
        time = dt.datetime.combine(day, dt.time(9, 30))
        while time.hour < 16:
            level += chance.gauss(0, 0.05) - 0.02 * level
            lines.append(f"{time.isoformat()}Z,A,{100 + level:.3f}")
            time += gap
    path.write_text("\n".join(lines))
    return path


def step_size(estimate, dt=1):
    """The root mean square step that the volatility and the reversion imply."""
    found = values(estimate)
    return found["realized_vol"] * math.sqrt(-math.expm1(-found["kappa"] * dt) / found["kappa"])


def test_daily_legs_join_on_their_date_whatever_their_midnight():
    aligned = closing(MARKETS / "aligned.csv", "-c", MARKETS / "spread.toml")
    assert closing(*sorted((MARKETS / "zones").iterdir()), "-c", MARKETS / "spread.toml") == aligned
    assert (aligned["n"], aligned["unit"]) == (1000, "day")
    assert values(aligned)["half_life"] == pytest.approx(6.4, abs=0.3)
    assert step_size(aligned) == pytest.approx(0.373, abs=0.001)


def test_a_leg_is_never_paired_with_another_day():
    found = closing(MARKETS / "holidays.csv", "-c", MARKETS / "spread.toml")
    assert found == closing(MARKETS / "holidays.csv", "-c", MARKETS / "spread-shared.toml")
    assert step_size(found) == pytest.approx(0.394, abs=0.001)


def test_a_leg_that_stops_ends_the_spread(tmp_path):
    lines = (MARKETS / "aligned.csv").read_text().splitlines()
    path = tmp_path / "stops.csv"
    path.write_text("\n".join([*lines[:601], *(line.rsplit(",", 1)[0] + "," for line in lines[601:])]))
    found = closing(path, "-c", MARKETS / "spread.toml")
    assert (found["n"], found["as_of"][:10]) == (600, lines[600][:10])


@pytest.mark.parametrize(
    ("flags", "known"),
    [
        ((), "2020-01-02T00:00:00Z"),
        (("--step", "tick"), "2020-01-02T00:00:00Z"),
        (("--zone", "America/New_York"), "2020-01-02T05:00:00Z"),
        (("--hours", "09:30-16:00", "--hours-zone", "America/New_York"), "2020-01-01T21:00:00Z"),
    ],
)
def test_a_daily_estimate_is_dated_when_its_close_was_known(flags, known):
    first, second = rows(MARKETS / "aligned.csv", "--symbols", "A", *flags)[:2]
    assert (first["as_of"], first["last"]) == ("2020-01-01T00:00:00Z", "99.97")
    assert second["time"] == known.replace("01-02", "01-03").replace("01-01", "01-02")
    assert first["time"] >= known


def test_a_step_of_a_day_is_a_session_and_a_year_has_252():
    daily = closing(MARKETS / "split.csv")
    assert closing(MARKETS / "split.csv", "--step", "1d") == daily
    yearly = closing(MARKETS / "split.csv", "--unit", "year")
    assert yearly["unit"] == "year"
    assert values(yearly)["kappa"] == pytest.approx(252 * values(daily)["kappa"])


@pytest.mark.parametrize(("unit", "seconds"), [("minute", 60), ("day", 23400), ("year", 252 * 23400)])
@pytest.mark.parametrize("hours", [(), HOURS])
def test_units_on_a_clock_count_trading_time(unit, seconds, hours):
    kappa = values(closing(MARKETS / "overnight.csv", *hours))["kappa"]
    assert values(closing(MARKETS / "overnight.csv", *hours, "--unit", unit))["kappa"] == pytest.approx(kappa * seconds)


def test_a_night_between_bars_is_a_break():
    found = closing(MARKETS / "overnight.csv")
    assert found == closing(MARKETS / "overnight.csv", *HOURS)
    assert (found["unit"], found["flags"]) == ("s", ["closing", "spans_break", "level_change"])
    assert step_size(found, 300) == pytest.approx(0.046, abs=0.001)


@pytest.mark.parametrize("minutes", [30, 60])
def test_no_price_is_carried_through_a_night_of_few_steps(tmp_path, minutes):
    ticks = sessions(tmp_path / "bars.csv", 50, dt.timedelta(minutes=minutes))
    unfinished = minutes == 60  # The last hourly bar ends at 16:30, within a step that the input does not complete.
    assert closing(ticks, "--stamp", "start")["n"] == 50 * math.ceil(390 / minutes) - unfinished


def test_the_settings_say_what_a_window_comes_to():
    assert (
        "288 samples comes to 3.7 sessions"
        in tickfit("replay", MARKETS / "overnight.csv", "--window", "1d", *HOURS).stderr
    )


@pytest.mark.parametrize("flags", [("--every", "1d"), ("--every", "session"), ("--every", "session", *HOURS)])
def test_a_solve_that_falls_due_overnight_is_made(tmp_path, flags):
    found = rows(sessions(tmp_path / "ticks.csv", 10), "--step", "1m", "--window", 1000, *flags)
    assert [row["as_of"][:10] for row in found] == [str(day) for day in weekdays(10)]
    assert all(row["as_of"][11:16] in ("15:59", "16:00") for row in found)


@pytest.mark.parametrize("hours", [(), HOURS])
def test_ticks_give_a_sample_for_each_session(tmp_path, hours):
    ticks = sessions(tmp_path / "ticks.csv", 8)
    last_prices = {line[:10]: float(line.split(",")[2]) for line in ticks.read_text().splitlines()[1:]}
    found = rows(ticks, "--step", "session", *hours)
    assert {row["as_of"][:10]: float(row["last"]) for row in found} == last_prices
    assert found[0]["time"] == ("2024-01-01T16:00:00Z" if hours else "2024-01-02T00:00:00Z")


def test_days_without_trading_are_no_samples():
    assert values(closing(MARKETS / "suspended.csv"))["half_life"] == pytest.approx(19, rel=0.1)


def test_a_split_comes_from_the_adjusted_close_the_split_column_or_actions(tmp_path):
    table = [line.split(",") for line in (MARKETS / "split.csv").read_text().splitlines()]
    with_column = tmp_path / "split.csv"
    with_column.write_text("\n".join(f"{date},{close},{split}" for date, close, _, split in table))
    actions = tmp_path / "actions.csv"
    actions.write_text("date,symbol,ratio\n2022-04-20,split,4\n")
    raw = (MARKETS / "split.csv", "--price", "Close")
    for args in ((MARKETS / "split.csv",), (with_column,), (*raw, "--actions", actions)):
        found = closing(*args)
        assert found["flags"] == ["closing"]
        assert values(found)["half_life"] == pytest.approx(19, rel=0.1)
        assert step_size(found) == pytest.approx(1.75, abs=0.01)
        assert values(found)["mean"] == pytest.approx(100, abs=5)
    assert "possible_split" in closing(*raw)["flags"]
    assert (
        "1 splits that the prices did not show" in tickfit("replay", MARKETS / "split.csv", "--actions", actions).stderr
    )


def test_contracts_are_joined_with_no_increment_across_a_roll(tmp_path):
    found = replay(MARKETS / "rolls.csv", "--fit", "ou", "--contract", "Contract", "--name", "X")[-1]
    days = [line.split(",") for line in (MARKETS / "rolls.csv").read_text().splitlines()[1:]]
    joined = [float(days[-1][1])]
    for day, before in itertools.pairwise(reversed(days)):
        joined.append(joined[-1] - (float(day[1]) - float(before[1])) * (day[2] == before[2]))
    by_hand = tmp_path / "joined.csv"
    by_hand.write_text("\n".join(["Date,X", *(f"{day[0]},{x}" for day, x in zip(days, reversed(joined), strict=True))]))
    expected = values(closing(by_hand))
    truth = closing(MARKETS / "rolls.csv", "--price", "Unrolled", "--name", "X", "--symbol", "none")
    assert (found["series"], found["n"], found["verdict"], found["last"]) == ("X", 1000, "reverting", joined[0])
    assert values(found)["half_life"] == pytest.approx(expected["half_life"], rel=0.05)
    assert values(found)["mean"] == pytest.approx(expected["mean"], abs=0.05)
    assert values(found)["realized_vol"] == pytest.approx(values(truth)["realized_vol"], rel=0.01)


@needs_data
def test_an_unexplained_split_is_named_flagged_and_alerted_until_actions_confirm_it(tmp_path):
    args = (UNADJUSTED, "--symbols", "AAPL", "--transform", "log", "--to", "2015-01-01", "--unit", "year")
    done = tickfit("replay", *args, "--fit", "ou", "--format", "jsonl", "--alert-log", tmp_path / "alerts")
    raw = json.loads(done.stdout.splitlines()[-1])
    assert "AAPL on 2014-06-09" in done.stderr
    assert "possible_split" in raw["flags"]
    assert values(raw)["realized_vol"] == pytest.approx(1, abs=0.05)
    alerts = map(json.loads, (tmp_path / "alerts").read_text().splitlines())
    assert ("2014-06-09", 7) in [(each.get("date"), each.get("value")) for each in alerts]

    actions = tmp_path / "actions.csv"
    actions.write_text(
        "2000-06-21,AAPL,2\n2000-09-29,AAPL,1\n2005-02-28,AAPL,2\n2014-06-09,AAPL,7\n2020-08-31,AAPL,4\n"
    )
    adjusted = replay(*args, "--fit", "ou", "--actions", actions)
    assert not any("possible_split" in each["flags"] for each in adjusted)
    assert values(adjusted[-1])["realized_vol"] == pytest.approx(0.27, abs=0.005)


def test_an_alert_says_why_it_ended(tmp_path):
    chance = random.Random(2)
    lines, level = ["time,price"], 0
    for second in range(9000):
        level += chance.gauss(0, 0.05) - (0.05 * level if second < 3000 else -0.004)
        lines.append(f"{START + second},{100 + level:.4f}")
    (tmp_path / "ticks.csv").write_text("\n".join(lines))
    rules = ("--alert", "wide: |ou.z| > 1.5 until 1", "--alert", "fitted: ou.half_life > 0")
    tickfit("replay", tmp_path / "ticks.csv", "--fit", "ou", "--window", 1000, *rules, "--alert-log", tmp_path / "log")
    alerts = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert all(("reason" in each) == (each["state"] == "off") for each in alerts)
    assert ("wide", "crossed") in {(each["kind"], each.get("reason")) for each in alerts}
    assert {each.get("reason") for each in alerts if each["kind"] == "fitted"} == {None, "no_value"}


@needs_data
def test_adjusted_universes_give_few_warnings_of_splits(tmp_path):
    warnings = 0
    for name in ("sp20.csv.gz", "ftse100.csv.gz"):
        log = tmp_path / f"{name}.alerts"
        tickfit("replay", UNADJUSTED.with_name(name), "--fit", "ou", "--every", 1000, "--alert-log", log)
        alerts = map(json.loads, log.read_text().splitlines())
        warnings += len(
            {(each["series"], each["date"]) for each in alerts if each["kind"] == "possible_split" and "date" in each}
        )
    assert 0 < warnings < 20
