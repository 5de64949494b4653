"""`inspect` names the moves that may be splits, in the form that --actions reads."""

import datetime as dt
import json

import pytest
from harness import DATA, needs_data, tickfit


def inspected(*args):
    return json.loads(tickfit("inspect", "--format", "json", *args).stdout)


def splits(*args):
    return [(each["date"], each["symbol"], each["ratio"]) for each in inspected(*args)["possible_splits"]]


def prices(path, clock="", header="", cell=lambda _: ""):
    """Four for one on 2024-01-21, and one for ten on 2024-02-20."""
    rows = [f"Date,Close{header}"]
    for day in range(60):
        price = (100 + day % 2) / (4 if day >= 20 else 1) * (10 if day >= 50 else 1)
        rows.append(f"{dt.date(2024, 1, 1) + dt.timedelta(day)}{clock},{price}{cell(day)}")
    path.write_text("\n".join(rows))
    return path


@pytest.mark.parametrize(
    ("clock", "first"),
    [("", "2024-01-01T00"), (" 00:00:00+09:00", "2023-12-31T15"), (" 20:00:00-08:00", "2024-01-02T04")],
)
def test_splits_have_their_written_dates(tmp_path, clock, first):
    path = prices(tmp_path / "X.csv", clock)
    assert splits(path) == [("2024-01-21", "X", 4), ("2024-02-20", "X", 0.1)]
    assert inspected(path)["series"]["X"]["first_time"].startswith(first)


@pytest.mark.parametrize("form", ["table", "json"])
@pytest.mark.parametrize("name", ["X", '@E,"S"'])
def test_the_saved_output_is_a_file_of_actions(tmp_path, form, name):
    args = prices(tmp_path / "X.csv"), "--name", name
    saved = tmp_path / "saved"
    saved.write_text(tickfit("inspect", *args, "--format", form).stdout)
    assert splits(*args, "--actions", saved) == []
    saved.write_text(tickfit("inspect", *args, "--format", form, "--actions", saved).stdout)
    assert len(splits(*args, "--actions", saved)) == 2


def test_known_splits_and_real_moves_are_not_listed(tmp_path):
    path = prices(tmp_path / "X.csv", header=",Stock Splits", cell=lambda day: ",4" if day == 20 else ",0")
    assert splits(path) == [("2024-02-20", "X", 0.1)]
    assert inspected(path)["series"]["X"]["ticks"] == 60
    (tmp_path / "real").write_text("2024-02-20,X,1\n")
    assert splits(path, "--actions", tmp_path / "real") == []


@needs_data
def test_real_splits_are_named_and_few_others():
    found = splits(DATA / "universes/lean_unadjusted.csv.gz")
    for date, ratio in {"2000-06-21": 2, "2005-02-28": 2, "2014-06-09": 7, "2020-08-31": 4}.items():
        assert (date, "AAPL", ratio) in found
    assert sum(len(splits(DATA / f"universes/{name}.csv.gz")) for name in ("sp20", "ftse100")) < 20
