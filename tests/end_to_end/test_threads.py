"""A replay gives the same bytes on any number of threads."""

from pathlib import Path

import golden_cases as golden
import pytest
from harness import TICKFIT


def marked(flags):
    """The cases with the most kinds of output also run under ThreadSanitizer, in one format each."""
    threaded = golden.EVERY_OUTPUT in flags and (flags.endswith("--format csv") or flags.startswith("journal"))
    return pytest.param(flags, marks=[pytest.mark.threaded] if threaded else [])


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    golden.make_inputs(Path(TICKFIT), folder)
    return folder


@pytest.mark.parametrize("flags", [marked(flags) for flags in golden.REPLAYS])
def test_threads_change_no_byte(inputs, flags):
    alone, *shared = (golden.outputs_of(Path(TICKFIT), f"replay {flags}", inputs, threads) for threads in (1, 2, 7))
    assert alone["exit code"] == b"0", alone["stderr"]
    assert any(text for name, text in alone.items() if name not in ("exit code", "stderr"))
    assert shared == [alone, alone]
