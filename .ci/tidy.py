"""Runs clang-tidy on the translation units that hold the named files, or on all.

The build's unit for a folder includes its files. Some checks look only at the main file, so here their text is joined.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build/tidy"  # .ci/run configures it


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


def passes(files: list[Path], flags: list[str]) -> bool:
    with tempfile.NamedTemporaryFile(dir=BUILD, suffix=".cpp") as scratch:
        places = join(files, Path(scratch.name))
        command = ["clang-tidy-19", "--quiet", scratch.name, "--", *flags]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode != 0:
        print(re.sub(rf"{re.escape(scratch.name)}:(\d+)", lambda at: places[int(at[1]) - 1], done.stdout), flush=True)
    return done.returncode == 0


def main() -> int:
    named = {Path(name).resolve() for name in sys.argv[1:]}
    checks = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for entry in json.loads((BUILD / "compile_commands.json").read_text()):
            files = files_of(Path(entry["file"]))
            if files and (not named or named.intersection(files)):
                checks.append(pool.submit(passes, files, flags_of(entry["command"])))
    return 0 if checks and all(each.result() for each in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
