"""The rows of many series: each cell is the estimate's own, whatever text the writer has kept from other rows."""

import csv
import datetime
import io
import json
import random
import subprocess

import pytest
from harness import TICKFIT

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
