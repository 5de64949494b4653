"""Runs clang-tidy on the named files, or on all, several to a translation unit.

Nearly all of its time goes on library headers, so joining files makes it about four times faster. Files whose private
names clash go into a unit of their own.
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
FILES_PER_UNIT = 24


def run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, cwd=ROOT)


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


def check(files: list[Path], flags: tuple[str, ...]) -> bool:
    with tempfile.NamedTemporaryFile(dir=BUILD, suffix=".cpp") as scratch:
        places = join(files, Path(scratch.name))

        def examine(*command: str) -> str:
            """Empty if the command passes."""
            done = run(*command, *flags)
            output = re.sub(rf"{re.escape(scratch.name)}:(\d+)", lambda at: places[int(at[1]) - 1], done.stdout)
            return "" if done.returncode == 0 else output or "failed"

        compiler = ("clang++-19", "-fsyntax-only", "-ferror-limit=0", "-Werror=shadow", scratch.name)
        if len(files) > 1 and (errors := examine(*compiler)):
            apart = [file for file in files if re.search(rf"{re.escape(str(file))}:\S+ error", errors)]
            if len(apart) in (0, len(files)):
                apart = files[: len(files) // 2]
            return check([file for file in files if file not in apart], flags) & check(apart, flags)
        findings = examine("clang-tidy-19", "--quiet", scratch.name, "--")
    print(findings, end="", flush=True)
    return not findings


def main() -> int:
    flags_of: dict[Path, tuple[str, ...]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        first = next(place for place, word in enumerate(words) if word.startswith("-"))
        flags_of[Path(entry["file"])] = tuple(word for word in words[first : words.index("-o")] if word != "-Werror")
    alike: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for name in sys.argv[1:] or run("git", "ls-files", "*.cpp").stdout.split():
        alike[flags_of[ROOT / name]].append(ROOT / name)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        checks = [
            pool.submit(check, files[first : first + FILES_PER_UNIT], flags)
            for flags, files in alike.items()
            for first in range(0, len(files), FILES_PER_UNIT)
        ]
        return sum(not each.result() for each in checks)


if __name__ == "__main__":
    sys.exit(main())
