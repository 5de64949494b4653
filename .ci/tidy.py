"""Runs clang-tidy on the units that hold the named files, or on all.

Nearly all of its time goes on library headers. So the text of a target's files is joined into one unit, and a plugin
keeps the checks to our own code. If private names clash between folders, the build's own units are checked instead.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build/tidy"  # .ci/run configures it
COMPILER = ["clang++-19", "-fsyntax-only", "-Werror=shadow"]
PLUGIN = BUILD / "own_code.so"
TIDY = ["clang-tidy-19", "--quiet", f"--load={PLUGIN}", "--checks=tickfit-own-code"]


def build_plugin() -> None:
    source = ROOT / ".ci/own_code.cpp"
    if not PLUGIN.exists() or PLUGIN.stat().st_mtime < source.stat().st_mtime:
        flags = ["-std=c++20", "-shared", "-fPIC", "-isystem", "/usr/lib/llvm-19/include"]
        subprocess.run(["clang++-19", *flags, source, "-o", PLUGIN], check=True)


def files_of(unit: Path) -> list[Path]:
    if not unit.is_relative_to(BUILD):
        return [unit]
    return [Path(name) for name in re.findall(r'#include "(.*)"', unit.read_text())]


def flags_of(command: str) -> list[str]:
    words = shlex.split(command)
    first = next(place for place, word in enumerate(words) if word.startswith("-"))
    return [word for word in words[first : words.index("-o")] if not word.startswith("--param")]  # those are GCC's


def join(files: list[Path], unit: Path) -> list[str]:
    """Writes the unit, with each include once, and returns the file and line that each of its lines came from."""
    lines: list[str] = []
    places: list[str] = []
    included: set[str] = set()
    for file in files:
        for number, line in enumerate(file.read_text().splitlines(), 1):
            lines.append("" if line in included else line)
            places.append(f"{file}:{number}")
            if line.startswith("#include"):
                included.add(line)
    unit.write_text("\n".join([*lines, ""]))
    return places


def findings(tool: list[str], files: list[Path], arguments: list[str]) -> str:
    """What the tool says of the joined files. It is empty if they pass."""
    with tempfile.NamedTemporaryFile(dir=BUILD, suffix=".cpp") as scratch:
        places = join(files, Path(scratch.name))
        done = subprocess.run([*tool, scratch.name, *arguments], capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return ""
    output = f"{done.stdout}{done.stderr}{tool[0]} failed\n"
    return re.sub(rf"{re.escape(scratch.name)}:(\d+)", lambda at: places[int(at[1]) - 1], output)


def passes(target: str, units: list[list[Path]], flags: list[str]) -> bool:
    files = sorted(file for unit in units for file in unit)
    found = findings(TIDY, files, ["--", *flags])
    if found and len(units) > 1 and (clashes := findings(COMPILER, files, flags)):
        print(f"{target} is checked in parts, which is slower, because of this:\n{clashes}", flush=True)
        found = "".join(findings(TIDY, unit, ["--", *flags]) for unit in units)
    print(found, end="", flush=True)
    return not found


def main() -> int:
    named = {Path(name).resolve() for name in sys.argv[1:]}
    units: dict[str, list[list[Path]]] = defaultdict(list)
    flags = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        files = files_of(Path(entry["file"]))
        if files and (not named or named.intersection(files)):
            [target] = re.findall(r"-o \S*CMakeFiles/(\w+)\.dir/", entry["command"])
            units[target].append(files)
            flags[target] = flags_of(entry["command"])
    build_plugin()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        checks = [pool.submit(passes, target, units[target], flags[target]) for target in units]
    return 0 if checks and all(each.result() for each in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
