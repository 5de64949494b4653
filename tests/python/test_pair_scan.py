import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from command import run

import tickfit


@pytest.fixture
def closes():
    chance = np.random.default_rng(1)
    frame = pd.DataFrame(500 + chance.standard_normal((1500, 5)).cumsum(axis=0), columns=list("BCDEF"))
    frame["A"] = 2 * frame.B + pd.Series(chance.standard_normal(1500)).ewm(halflife=5).mean() * 5
    return frame.set_axis(pd.bdate_range("2010-01-04", periods=1500, name="Date"))


@pytest.mark.parametrize("settings", [{"top": "all"}, {"window": 500, "walk_forward": 250, "cost": "5bp"}])
def test_a_frame_gives_the_commands_rows(closes, tmp_path, settings):
    closes.to_csv(tmp_path / "closes.csv")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    done = run("pairs", tmp_path / "closes.csv", "--format", "csv", *flags)
    wanted = pd.read_csv(io.StringIO(done.stdout), float_precision="round_trip")
    found = tickfit.pairs(closes, **settings)
    for name in {"as_of", "until"} & set(wanted):
        assert list(found.pop(name)) == list(pd.to_datetime(wanted.pop(name)).dt.tz_localize(None))
    pd.testing.assert_frame_equal(found, wanted, check_dtype=False, check_exact=True)
    assert (found.a[0], found.b[0], found.attrs["tested"], found.attrs["passed"]) == ("A", "B", 15, 1)
    assert found.attrs["summary"].splitlines()[-1] in done.stderr


def test_other_frames_come_back_as_their_kind(closes):
    assert tickfit.pairs(pa.Table.from_pandas(closes.reset_index()), top=1)["a"].to_pylist() == ["A"]


def test_a_setting_that_a_scan_does_not_use_is_refused(closes):
    with pytest.raises(tickfit.UsageError, match="unknown key 'fit'"):
        tickfit.pairs(closes, fit="ou")


def test_the_report_is_the_commands(closes, tmp_path):
    closes.to_csv(tmp_path / "closes.csv")
    tickfit.pairs(tmp_path / "closes.csv", report=tmp_path / "package.html")
    run("pairs", tmp_path / "closes.csv", "--report", tmp_path / "command.html")
    assert (tmp_path / "package.html").read_bytes() == (tmp_path / "command.html").read_bytes()
