"""The rows of many series: each cell is the estimate's own, whatever text the writer has kept from other rows."""

import csv
import datetime
import io
import json
import random
import re
import subprocess

import pytest
from harness import TICKFIT, tickfit

DAYS = 90
# Enough to fill every worker, and for series to share the places of their kept text.
NAMES = [*(f"S{place}" for place in range(530)), "N" * 700]


@pytest.fixture(scope="module")
def closes(tmp_path_factory):
    chance = random.Random(1)
    prices = [100.0] * len(NAMES)
    lines = ["Date," + ",".join(NAMES)]
    for day in range(DAYS):
        prices = [100 + 0.8 * (price - 100) + chance.gauss(0, 1) for price in prices]
        date = datetime.date(2020, 1, 1) + datetime.timedelta(day)
        lines.append(f"{date}," + ",".join(f"{price:.2f}" for price in prices))
    path = tmp_path_factory.mktemp("wide") / "closes.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


def replayed(closes, *flags):
    command = [TICKFIT, "replay", closes, "--fit", "ou", "--every", "8", *flags]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_cells_are_those_of_the_json(closes):
    rows = list(csv.DictReader(io.StringIO(replayed(closes, "--format", "csv", "--threads", "2"))))
    lines = map(json.loads, replayed(closes, "--format", "jsonl", "--threads", "1").splitlines())
    estimates = {(each["series"], each["seq"]): each for each in lines}
    assert len({row["series"] for row in rows if row["ou_kappa"]}) > 400
    for row in rows:
        estimate = estimates[row["series"], int(row["seq"])]
        assert (row["time"], row["as_of"]) == (estimate["time"], estimate["as_of"])
        assert (row["ou_status"], float(row["last"])) == (estimate["status"], estimate["last"])
        for name in ("kappa", "mean", "realized_vol"):
            number = estimate["params"].get(name)
            assert (float(row[f"ou_{name}"]) if row[f"ou_{name}"] else None) == (number and number["value"])


def test_chosen_columns_are_those_of_the_whole_table_on_any_threads(closes):
    whole = csv.DictReader(io.StringIO(replayed(closes, "--format", "csv", "--threads", "1")))
    names = ["series", "time", "last", "ou_kappa_low", "as_of", "ou_flags"]
    wanted = [names, *([row[name] for name in names] for row in whole)]
    for threads in ("2", "5"):
        chosen = replayed(closes, "--columns", "last,ou_kappa_l*,as_of,ou_flags", "--threads", threads)
        assert list(csv.reader(io.StringIO(chosen))) == wanted


def long_and_wide(folder, symbols, days):
    """The same closes in both shapes, with holes in each spelling and one cell that is no number."""
    chance = random.Random(symbols)
    names = [f"S{place}" for place in range(symbols)]
    prices = [100.0] * symbols
    long, wide = ["Date,Symbol,Close"], ["Date," + ",".join(names)]
    for day in range(days):
        prices = [100 + 0.9 * (price - 100) + chance.gauss(0, 1) for price in prices]
        cells = [f"{price:.6f}" if day < 9 or chance.random() > 0.03 else chance.choice(["", "NA"]) for price in prices]
        if day == days - 5:
            cells[1] = "oops"
        date = datetime.date(2000, 1, 1) + datetime.timedelta(day)
        wide.append(f"{date}," + ",".join(cells))
        long += [f"{date},{name},{cell}" for name, cell in zip(names, cells, strict=True)]
    paths = folder / "long.csv", folder / "wide.csv"
    for path, lines in zip(paths, (long, wide), strict=True):
        path.write_text("\n".join(lines) + "\n")
    return paths


@pytest.mark.parametrize(("symbols", "days"), [(3, 4000), (900, 70)])
def test_a_wide_table_with_holes_gives_the_rows_of_a_long_one(tmp_path, symbols, days):
    long, wide = long_and_wide(tmp_path, symbols, days)
    flags = ["--fit", "ou", "--columns", "last,ou_n,ou_kappa"]
    wanted = tickfit("replay", long, *flags, "--threads", 1).stdout
    for threads in (1, 3):
        done = tickfit("replay", wide, *flags, "--threads", threads)
        assert done.stdout == wanted
        assert f"wide.csv:{days - 3}" in done.stderr


@pytest.mark.parametrize(
    "names", ["ou_z,ou_kappa", "ou_window_z", "density_q50,volatility_next", "transition_q95", "last"]
)
def test_work_that_no_column_needs_is_left_out_and_changes_none(tmp_path, names):
    _, wide = long_and_wide(tmp_path, 3, 1500)
    log = tmp_path / "alerts.jsonl"
    whole = tickfit("replay", wide, "--format", "csv", "--alert-log", log)
    alerts = log.read_text()
    assert '"reversion"' in alerts
    header = ["series", "time", *names.split(",")]
    wanted = [header, *([row[name] for name in header] for row in csv.DictReader(io.StringIO(whole.stdout)))]

    alone = tickfit("replay", wide, "--columns", names)
    assert list(csv.reader(io.StringIO(alone.stdout))) == wanted
    assert "alert" not in alone.stderr
    with_log = tickfit("replay", wide, "--columns", names, "--alert-log", log)
    assert (with_log.stdout, log.read_text()) == (alone.stdout, alerts)


def test_fits_that_the_table_does_not_show_are_left_out_and_change_nothing(tmp_path):
    _, wide = long_and_wide(tmp_path, 9, 1500)
    alone = tickfit("replay", wide)
    assert "9 series, the most stretched first" in alone.stdout
    # A report reads every fit at every solve.
    assert tickfit("replay", wide, "--report", tmp_path / "report.html").stdout == alone.stdout


def test_a_rule_of_the_users_own_is_watched_whatever_the_columns(tmp_path):
    _, wide = long_and_wide(tmp_path, 3, 1500)
    rule = ["--fit", "ou", "--alert", "far: |ou.window_z| > 2"]
    whole, chosen = (tickfit("replay", wide, *rule, *flags) for flags in (["--format", "csv"], ["--columns", "last"]))
    counts = [re.search(r"(\d+) alerts", done.stderr)[1] for done in (whole, chosen)]
    assert counts[0] == counts[1] and int(counts[0]) > 20


def test_the_mid_stands_in_for_an_empty_price_of_a_wide_table(tmp_path):
    rows = [f"{1_700_000_000 + row},{'' if row % 3 == 0 else 100 + row % 7},50,99,101" for row in range(900)]
    path = tmp_path / "quotes.csv"
    path.write_text("\n".join(["time,A,B,bid,ask", *rows]) + "\n")
    done = tickfit("replay", path, "--price", "A,B", "--bid", "bid", "--ask", "ask")
    assert "1,800 ticks" in done.stderr and "no price" not in done.stderr


def test_an_unwanted_symbol_does_not_hold_its_file_back(tmp_path):
    def write(name, symbols):
        rows = [f"{1_700_000_000 + row},{symbol},{100 + row % 7}" for symbol in symbols for row in range(9000)]
        (tmp_path / name).write_text("\n".join(["time,symbol,price", *rows]) + "\n")
        return tmp_path / name

    done = tickfit("replay", write("three.csv", "BAC"), write("one.csv", "Z"), "--symbols", "A,Z", "--columns", "seq")
    times = [row["time"] for row in csv.DictReader(io.StringIO(done.stdout))]
    assert len(times) > 500 and times == sorted(times)
