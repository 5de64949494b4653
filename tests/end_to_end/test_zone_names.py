"""Times that name their zone, and times of day that are packed into digits."""

import pytest
from harness import tickfit


def inspected(path, times, *flags):
    path.write_text("time,price\n" + "".join(f"{time},{50 + row}\n" for row, time in enumerate(times)))
    return tickfit("inspect", path, "--format", "json", *flags).stdout


@pytest.mark.parametrize(
    ("written", "flags", "utc"),
    [
        ("20260105 09:30:0{} US/Eastern", [], "2026-01-05T14:30:0"),
        ("20260706 09:30:0{} America/New_York", ["--zone", "Asia/Tokyo"], "2026-07-06T13:30:0"),
        ("20260105 09:30:0{} Japan", [], "2026-01-05T00:30:0"),
        ("2026-01-05T09:30:0{}+01:00[Europe/Paris]", [], "2026-01-05T08:30:0"),
        ("2026-07-06 9:30:0{} PM CEST", [], "2026-07-06T19:30:0"),
        ("2026-07-06 09:30:0{} EDT", [], "2026-07-06T13:30:0"),
        ("2026-01-05 09:30:0{} CST", ["--zone", "America/Chicago"], "2026-01-05T15:30:0"),
        ("2026-01-05 09:30:0{} CST", ["--zone", "Asia/Shanghai"], "2026-01-05T01:30:0"),
        *(
            (clock, ["--time-format", "time-of-day", "--date", "2026-01-05", "--zone", "America/New_York"], utc)
            for clock, utc in [
                ("10005{}125000000", "2026-01-05T15:00:51.125"),
                ("9300{}125000", "2026-01-05T14:30:01.125"),
                ("9300{}125", "2026-01-05T14:30:01.125"),
                ("9300{}", "2026-01-05T14:30:01"),
                ("9:30:0{}.125", "2026-01-05T14:30:01.125"),
            ]
        ),
    ],
)
def test_a_time_is_read_in_the_zone_that_it_names(tmp_path, written, flags, utc):
    shown = inspected(tmp_path / "X.csv", [written.format(second) for second in (1, 2, 4, 7)], *flags)
    assert utc in shown


def test_the_order_of_rows_settles_a_named_zones_repeated_hour(tmp_path):
    times = [f"20261101 01:{minute}:00 US/Eastern" for minute in (40, 51, 10, 23)]
    assert "2026-11-01T06:23:00" in inspected(tmp_path / "X.csv", times)


@pytest.mark.parametrize("name", ["CST", "IST", "Mars/Olympus"])
def test_a_zone_in_doubt_is_not_guessed(tmp_path, name):
    (tmp_path / "X.csv").write_text("time,price\n" + "".join(f"2026-01-05 09:30:0{n} {name},5{n}\n" for n in range(5)))
    assert name in tickfit("inspect", tmp_path / "X.csv", code=1).stderr
