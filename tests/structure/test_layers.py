"""Dependencies between the source folders point one way."""

import graphlib
import itertools
import json
import os
import re
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TICKFIT_BUILD", ROOT / "build/release"))
INCLUDE_ROOTS = [ROOT, ROOT / "lib", ROOT / "lib/include"]


def folder_of(path):
    """A library folder and its public headers are one."""
    return str(path.parent.relative_to(ROOT)).replace("lib/include/tickfit", "lib")


def includes_between_folders():
    """For each folder, those that it includes, each with one file that does so."""
    found = defaultdict(dict)
    for source in (path for top in ("lib", "adapters", "daemon") for path in (ROOT / top).rglob("*.[ch]pp")):
        for name in re.findall(r'^#include ["<](.*)[">]', source.read_text(), re.MULTILINE):
            assert ".." not in name, f"{source} leaves its layer's include roots"
            for header in (root / name for root in INCLUDE_ROOTS):
                if header.is_file() and folder_of(header) != folder_of(source):
                    found[folder_of(source)][folder_of(header)] = f"{source.relative_to(ROOT)} includes {name}"
    return found


def test_no_folders_include_each_other():
    includes = includes_between_folders()
    assert "lib/core" in includes["lib/engine"]
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        pytest.fail("\n".join(includes[user][used] for used, user in itertools.pairwise(cycle)))


def can_include(target, folder):
    """Whether the compiler finds a header of the folder with the target's include paths."""
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    command = next(entry["command"] for entry in entries if f"/{target}.dir/" in entry["command"].split(" -o ")[1])
    paths = [word for word in shlex.split(command) if word.startswith("-I")]
    root = ROOT / "lib/include" if folder.startswith("tickfit/") else ROOT
    header = min((root / folder).glob("*.hpp")).relative_to(root)
    probe = f'#if __has_include("{header}")\nfound\n#endif\n'
    compiler = [os.environ.get("CXX", "c++"), "-E", "-P", "-nostdinc", "-x", "c++", *paths, "-"]
    return "found" in subprocess.check_output(compiler, input=probe, text=True, cwd=BUILD)


@pytest.mark.parametrize(
    ("target", "own", "above"),
    [
        ("tickfit_core", "tickfit/core", "tickfit/density"),
        ("tickfit_estimators", "tickfit/density", "tickfit/fits"),
        ("tickfit_fits", "tickfit/fits", "tickfit/engine"),
        ("tickfit_engine", "tickfit/engine", "tickfit/runner"),
        ("tickfit_runner", "tickfit/runner", "adapters/text"),
        ("tickfit_text", "adapters/text", "adapters/input"),
        ("tickfit_files", "adapters/input", "adapters/backtest"),
        ("tickfit_backtest", "adapters/backtest", "adapters/pages"),
        ("tickfit_pages", "adapters/pages", "daemon/live"),
        ("tickfit_bus", "adapters/bus", "adapters/backtest"),
    ],
)
def test_a_layer_cannot_include_the_one_above(target, own, above):
    assert can_include(target, own)
    assert not can_include(target, above)
