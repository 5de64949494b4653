"""On bars the slow parameters are held between refits, while every bar gets its row."""

import csv
import datetime
import io
import math
import random
import statistics

import pytest
from harness import replay, tickfit

DAYS = [str(datetime.date(2020, 1, 1) + datetime.timedelta(i)) for i in range(1234)]
SPREAD = ["--symbols", "", "--spread", "S=A,B"]


@pytest.fixture
def prices():
    """A is twice the random walk B, plus a spread that reverts. C reverts."""
    generator, walk, spread, own, rows = random.Random(1), 500, 0, 0, []
    for _ in DAYS:
        walk += generator.gauss(0, 1)
        spread = 0.9 * spread + generator.gauss(0, 0.3)
        own = 0.9 * own + generator.gauss(0, 1)
        rows.append([round(price, 3) for price in (2 * walk - 300 + spread, walk, 100 + own)])
    return rows


def write_bars(path, prices):
    path.write_text(
        "Date,A,B,C\n" + "".join(f"{day},{a},{b},{c}\n" for day, (a, b, c) in zip(DAYS, prices, strict=False))
    )
    return path


@pytest.fixture
def bars(prices, tmp_path):
    return write_bars(tmp_path / "bars.csv", prices)


def rows_of(*arguments):
    return list(csv.DictReader(io.StringIO(tickfit("replay", *arguments, "--format", "csv").stdout)))


def refits_in(rows):
    return [place + 1 for place, row in enumerate(rows) if row["fitted"] == row["as_of"]]


@pytest.mark.parametrize("series", [["--symbols", "C"], SPREAD])
def test_a_row_has_the_last_refit_and_its_own_bar(bars, prices, series):
    rows = rows_of(bars, *series, "--set", "ou.cost=0.05")
    exact = {row["as_of"]: row for row in rows_of(bars, *series, "--set", "ou.cost=0.05", "--every", 1)}
    assert [row["as_of"] for row in rows] == list(exact)
    assert refits_in(rows) == [*range(1, 60), *range(60, len(DAYS), 10)]
    fresh = ("ou_z", "ou_window_z", "ou_entry_ratio")
    for place, row in enumerate(rows):
        for name, cell in row.items():
            if name.startswith(("ou_", "hedge_")) and not name.startswith(fresh):
                assert cell == exact[row["fitted"]][name], name
            if name.startswith("volatility_") or (series != SPREAD and name.startswith(("transition_", "density_"))):
                assert cell == exact[row["as_of"]][name], name
        if place < 300 or place % 7:
            continue
        number = {name: float(cell) for name, cell in row.items() if cell and cell[-1].isdigit()}
        window = prices[max(0, place - 999) : place + 1]
        levels = [a - number["hedge_ratio_1"] * b if series == SPREAD else c for a, b, c in window]
        distance = levels[-1] - number["ou_mean"]
        expected = {
            "last": levels[-1],
            "ou_z": distance * math.sqrt(2 * number["ou_kappa"]) / number["ou_sigma"],
            "ou_window_z": (levels[-1] - statistics.fmean(levels)) / statistics.stdev(levels),
            "ou_entry_ratio": distance / (number["ou_entry_high"] - number["ou_mean"]),
        }
        assert {name: number[name] for name in expected} == pytest.approx(expected, abs=1e-4)


def test_the_closing_estimate_is_freshly_fitted_and_cutting_changes_no_row(bars, prices, tmp_path):
    *_, held, closing = replay(bars, "--symbols", "C", "--fit", "ou")
    assert held["fitted"] < held["as_of"] == closing["fitted"]
    assert closing["params"] == replay(bars, "--symbols", "C", "--fit", "ou", "--every", 1)[-1]["params"]
    assert rows_of(write_bars(tmp_path / "cut.csv", prices[:705]), *SPREAD) == rows_of(bars, *SPREAD)[:705]


@pytest.mark.parametrize("is_announced", [True, False])
def test_a_split_is_refitted_at_once(prices, tmp_path, is_announced):
    bars = write_bars(tmp_path / "bars.csv", [(a, b, c / (4 if i >= 503 else 1)) for i, (a, b, c) in enumerate(prices)])
    (tmp_path / "splits.csv").write_text(f"date,symbol,ratio\n{DAYS[503]},C,4\n")
    rows = rows_of(bars, "--symbols", "C", *(["--actions", tmp_path / "splits.csv"] if is_announced else []))
    assert [bar for bar in refits_in(rows) if 500 <= bar <= 510] == [500, 504, 510]
    if is_announced:
        assert float(rows[504]["ou_mean"]) == pytest.approx(25, abs=0.5)


@pytest.mark.parametrize("more", [[], ["--every", 1], ["--alert", "wide: |ou.z| > 2 until 1"]])
def test_the_table_has_the_alerts_of_a_run_that_writes_every_row(bars, tmp_path, more):
    def alerts(*flags):
        tickfit("replay", bars, "--spread", "S=A,B", *more, "--alert-log", tmp_path / "alerts.jsonl", *flags)
        return (tmp_path / "alerts.jsonl").read_text()

    assert "reversion" in alerts() == alerts("--format", "csv", "--threads", 2)
