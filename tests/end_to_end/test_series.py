"""Settings by symbol, spreads and trading hours, from config files."""

import csv
import datetime as dt
import io
import random
import re

import pytest
from harness import ROOT, START, replay, tickfit, values
from test_daemon import live_payloads, replayed_payloads


def config(tmp_path, text):
    (tmp_path / "market.toml").write_text(text)
    return ["-c", tmp_path / "market.toml"]


@pytest.fixture
def pair(tmp_path):
    """A = 2 B + a spread with a half-life of 6.6 s."""
    generator, walk, spread, rows = random.Random(1), 500, 0, []
    for second in range(6000):
        walk += generator.gauss(0, 1)
        spread = 0.9 * spread + generator.gauss(0, 0.3)
        rows += [(START + second - 0.5, "A", round(2 * walk + spread, 3)), (START + second - 0.25, "B", round(walk, 3))]
    for name, ordered in [("pair.csv", rows), ("grouped.csv", sorted(rows, key=lambda row: row[1]))]:
        (tmp_path / name).write_text("time,symbol,price\n" + "".join(f"{t},{s},{p}\n" for t, s, p in ordered))
    return tmp_path / "pair.csv"


SPREADS = """
fit = "ou"
[spreads.fixed]
legs = ["A", "B"]
weights = [1, -2]
[spreads.hedged]
legs = ["A", "B"]
weights = "estimated"
"""


def test_spreads_revert_where_their_legs_do_not(pair, tmp_path):
    last = {estimate["series"]: estimate for estimate in replay(pair, *config(tmp_path, SPREADS))}
    assert [last[name]["verdict"] for name in ("A", "fixed", "hedged")] == ["no_evidence", "reverting", "reverting"]
    assert values(last["fixed"])["half_life"] == pytest.approx(6.6, rel=0.2)
    assert last["hedged"]["hedge"]["ratios"] == {"B": pytest.approx(2, abs=0.01)}
    table = tickfit("replay", pair, *config(tmp_path, SPREADS), "--format", "csv", "--symbols", "").stdout
    assert (
        float(list(csv.DictReader(io.StringIO(table)))[-1]["hedge_ratio_1"]) == last["hedged"]["hedge"]["ratios"]["B"]
    )
    assert re.search(r"hedged is hedged with (2|1.99)", tickfit("replay", pair, *config(tmp_path, SPREADS)).stdout)


def test_a_file_grouped_by_symbol_gives_the_same_spreads_live_too(bus, pair, tmp_path):
    flags = config(tmp_path, SPREADS)
    assert replay(tmp_path / "grouped.csv", *flags) == replay(pair, *flags)
    assert live_payloads(bus, [tmp_path / "grouped.csv"], *flags, wire=flags) == replayed_payloads(pair, *flags)


def test_an_absent_leg_is_named(pair, tmp_path):
    assert "its leg b is not" in tickfit("replay", pair, *config(tmp_path, SPREADS.replace('"B"', '"b"'))).stderr


def test_settings_go_by_name_then_glob_and_flags_win(pair, tmp_path):
    flags = config(tmp_path, 'fit = "ou"\n[series."*"]\nwindow = 300\n[series.B]\nwindow = "10m"\nfit = "density"')

    def closing(*more):
        return [(each["series"], each["fit"], each["n"]) for each in replay(pair, *flags, *more)[-2:]]

    assert closing() == [("A", "ou", 300), ("B", "density", 600)]
    assert closing("--window", 400) == [("A", "ou", 400), ("B", "density", 400)]
    rows = list(csv.DictReader(io.StringIO(tickfit("replay", pair, *flags, "--format", "csv").stdout)))
    assert [(row["ou_n"], row["density_n"]) for row in rows[-2:]] == [("300", ""), ("", "600")]


def test_each_input_has_its_own_zone_and_name(tmp_path):
    for name in ("tokyo-1", "tokyo-2", "london"):
        (tmp_path / f"{name}.csv").write_text(f"time,price\n2024-07-0{name[-1].replace('n', '1')} 12:00,1\n")
    text = '[[inputs]]\nfile = "tokyo-*.csv"\nzone = "Asia/Tokyo"\nname = "T"\n'
    text += '[[inputs]]\nfile = "london.csv"\nzone = "Europe/London"'
    shown = tickfit("inspect", *config(tmp_path, text)).stdout
    assert re.search(r"T +2024-07-01 03:00:00 +2024-07-02 03:00:00.*london +2024-07-01 11:00:00", shown, re.DOTALL)
    assert "T  " in tickfit("inspect", tmp_path / "tokyo-2.csv", *config(tmp_path, text)).stdout


def sampled_hours(tmp_path, first_day, days, *flags):
    """The UTC hours that get a sample, by day, from a tick every hour."""
    start = dt.datetime.fromisoformat(first_day)
    rows = "".join(f"{start + dt.timedelta(hours=hour)}Z,{hour}\n" for hour in range(24 * days))
    (tmp_path / "hours.csv").write_text("time,price\n" + rows)
    hours = {}
    for estimate in replay(tmp_path / "hours.csv", "--fit", "ou", "--every", 1, *flags)[:-1]:
        hours.setdefault(int(estimate["as_of"][8:10]), []).append(int(estimate["as_of"][11:13]))
    return hours


def test_trading_hours_follow_their_zone_weekends_and_holidays(tmp_path):
    text = 'hours = "09:30-16:00"\nhours_zone = "America/New_York"\nholidays = [2024-03-12, "2024-03-13 09:30-13:00"]'
    assert sampled_hours(tmp_path, "2024-03-08", 6, *config(tmp_path, text)) == {
        8: list(range(15, 22)),
        11: list(range(14, 21)),
        13: list(range(14, 18)),
    }


def test_an_overnight_session_belongs_to_the_day_of_its_close(tmp_path):
    flags = ["--hours", "22:00-02:00,05:00-06:00", "--days", "mon", "--zone", "UTC"]
    assert sampled_hours(tmp_path, "2024-03-09", 4, *flags) == {10: [22, 23], 11: [0, 1, 2, 5, 6]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[spreads.S]\nlegs = ["A", "B"]', "market.toml:1: a spread needs weights"),
        ('[spreads.S]\nlegs = ["A", "B"]\nweights = [1]', "a weight for each leg"),
        ('[spreads.S]\nlegs = ["A", "A"]\nweights = [1, 1]', "must differ"),
        ('[spreads.S]\nleg = ["A", "B"]', "the nearest is 'legs'"),
        ('[series.A]\nzone = "UTC"', "unknown key 'zone'"),
        ('[inputs]\nfile = "a"', "[[inputs]]"),
        ('hours = "09:30-16:00"', "needs a zone"),
        ('hours = "9-16"\nzone = "UTC"', "such as 09:30-16:00"),
        ('days = "mon-fry"', "the nearest is fri"),
        ('layout = "lobstr"', "the nearest is lobster"),
    ],
)
def test_a_bad_table_is_refused_by_name(simulated, tmp_path, text, message):
    assert message in tickfit("replay", simulated, *config(tmp_path, text), code=2).stderr


@pytest.mark.parametrize("page", sorted((ROOT / "docs").glob("*.md")), ids=lambda page: page.name)
def test_the_manuals_toml_is_accepted(simulated, tmp_path, page):
    for block in re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL):
        if block.startswith("description"):
            (tmp_path / "mine.toml").write_text(block)
            messages = tmp_path / "gateway.jsonl"
            messages.write_text('{"kind":"trade","sym":"ABC","data":[1767225600000,101.25]}\n')
            report = tickfit("inspect", messages, "--layout", tmp_path / "mine.toml").stdout
            assert "ABC" in report
            assert "101.25" in report
        else:
            tickfit("replay", simulated, *config(tmp_path, block))
