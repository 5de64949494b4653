"""What the parts of the comparison share: where the programs are, and how to run them and print tables."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build/release"
TICKFIT = BUILD / "tickfit"
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
NATIVE_PACKAGE = {"PYTHONPATH": str(BUILD / "python")}


def output_of(*command: object, variables: Mapping[str, str] | None = None) -> str:
    """`variables` are added to the environment of this command alone."""
    words = list(map(str, command))
    environment = {**os.environ, **(variables or {})}
    done = subprocess.run(words, check=False, capture_output=True, text=True, env=environment)
    if done.returncode != 0:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout


def best_seconds(*command: object, repeats: int = 3) -> float:
    def seconds() -> float:
        start = time.perf_counter()
        output_of(*command)
        return time.perf_counter() - start

    return min(seconds() for _ in range(repeats))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |", flush=True)
