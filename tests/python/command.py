"""The command, whose results the package must equal."""

import io
import os
import subprocess
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
TICKFIT = os.environ.get("TICKFIT", ROOT / "build/release/tickfit")
WITH_ARROW = ROOT / "build/release/arrow/tickfit"
TIMES = ("time", "as_of", "fitted")


def run(*args, code=0, program=TICKFIT):
    done = subprocess.run([program, *map(str, args)], capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stderr
    return done


def replayed(*args, program=TICKFIT):
    text = run("replay", *args, "--format", "csv", program=program).stdout
    words = [name for name in text.split("\n", 1)[0].split(",") if name.endswith(("_status", "_verdict", "_flags"))]
    table = pd.read_csv(io.StringIO(text), float_precision="round_trip", converters=dict.fromkeys(words, str))
    return table.assign(**{name: pd.to_datetime(table[name], format="ISO8601") for name in TIMES if name in table})


def in_utc(table):
    times = {name: pd.to_datetime(table[name], utc=True).dt.as_unit("ns") for name in TIMES if name in table}
    return table.assign(**times)


def assert_same(found, wanted):
    """But for the types of their times."""
    found, wanted = in_utc(found), in_utc(wanted)
    assert len(wanted) > 0
    pd.testing.assert_frame_equal(found, wanted, check_dtype=False, check_exact=True)
