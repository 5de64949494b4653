"""How `replay` scales, and what each fit, output and sweep costs through it. These parts need no peers."""

import os
import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from running import TICKFIT, best_seconds, print_table

START = 1_767_261_600


@contextmanager
def market(symbols: int, ticks: int, per_second: int = 1) -> Iterator[Path]:
    """A file of reverting prices on a grid of cents, a tick of each symbol in turn."""
    chance = random.Random(symbols)
    rates = [chance.uniform(0.002, 0.05) for _ in range(symbols)]
    levels = [0.0] * symbols
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write("time,symbol,price\n")
        for turn in range(ticks // symbols):
            milliseconds = START * 1000 + turn * 1000 // per_second
            levels = [level * (1 - rate) + chance.random() - 0.5 for level, rate in zip(levels, rates, strict=True)]
            file.writelines(f"{milliseconds},S{symbol},{100 + level:.2f}\n" for symbol, level in enumerate(levels))
        file.flush()
        yield Path(file.name)


def replay_seconds(ticks: Path, *flags: object, repeats: int = 3) -> float:
    return best_seconds(TICKFIT, "replay", ticks, "--format", "csv", "-o", os.devnull, *flags, repeats=repeats)


def scaling() -> None:
    """Wall time of `replay` to CSV with the default fits, on a tick a second for each series. The first rows have ten
    times the ticks each, the next ten times the series with 1,000 ticks each, and the last other windows."""
    rows = []
    for loads in ([(10, 10**n) for n in (5, 6, 7)], [(10**n, 10 ** (n + 3)) for n in range(5)]):
        before = None
        for symbols, ticks in loads:
            with market(symbols, ticks) as file:
                seconds = replay_seconds(file, repeats=2)
            growth = f"{seconds / before:.1f}x" if before else ""
            rows.append([f"{symbols:,}", f"{ticks:,}", "3,600", f"{seconds:.3f}", growth])
            before = seconds
    ticks = 3_000_000
    with market(1, ticks) as file:
        for window in (250, 3600, 100_000, 1_000_000):
            rows.append(
                ["1", f"{ticks:,}", f"{window:,}", f"{replay_seconds(file, '--window', window, repeats=2):.3f}", ""]
            )
    print_table("Scaling", ["series", "ticks", "window", "seconds", "over the row above"], rows)


def replay_costs() -> None:
    """Wall time of `replay` on a million one-second ticks of 10 series, solved every 30 s: each fit alone to CSV, and
    then the default fits to each output."""
    fits = ("density", "transition", "ou", "cir", "pearson", "invariant", "hurst", "fou", "memory")
    drift = ("drift.formula=theta*(100-x)", "drift.bounds=theta=0.001..0.1", "drift.hurst=0.5", "drift.sigma=0.29")
    with market(10, 10**6) as file, tempfile.TemporaryDirectory() as folder:
        jobs: dict[str, tuple[object, ...]] = {f"`--fit {fit}`": ("--fit", fit) for fit in fits}
        jobs["`--fit drift`, by distance"] = (
            "--fit",
            "drift",
            "--set=drift.method=distance",
            *(f"--set={each}" for each in drift),
        )
        jobs["`--fit linear`, five pairs"] = ("--fit", "linear", *(f"--group=G{i}=S{i},S{i + 5}" for i in range(5)))
        jobs |= {f"`--format {name}`": ("--format", name) for name in ("table", "csv", "jsonl")}
        jobs["`--format jsonl --curves`"] = ("--format", "jsonl", "--curves")
        jobs["`--scores`"] = ("--scores", os.devnull)
        jobs["`--report`"] = ("--report", Path(folder, "report.html"))
        rows = [[name, f"{replay_seconds(file, *flags, repeats=1):.2f}"] for name, flags in jobs.items()]
    print_table("Fits and outputs through `replay`", ["", "seconds"], rows)


def sweep() -> None:
    """Wall time of four windows by four solve intervals on 4 million ticks of 20 series, five a second each, with `ou`.
    The run stops unless the sweep's rows are those of the separate runs."""
    grid = {"window": ("30m", "1h", "2h", "4h"), "every": ("30s", "1m", "2m", "5m")}
    with market(20, 4 * 10**6, 5) as file, tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.csv")
        command = (TICKFIT, "replay", file, "--fit", "ou", "-o", out)
        together = best_seconds(*command, *(f"--sweep={key}={','.join(values)}" for key, values in grid.items()))
        swept = [line.split(",") for line in out.read_text().splitlines()]
        apart = 0.0
        for window in grid["window"]:
            for every in grid["every"]:
                apart += best_seconds(*command, "--window", window, "--every", every)
                own = [",".join(row[:1] + row[3:]) for row in swept if row[1:3] == [window, every]]
                if own != out.read_text().splitlines()[1:]:
                    raise SystemExit(f"the sweep differs at {window}, {every}")
    row = [f"{apart:.2f}", f"{together:.2f}", f"{together / apart:.0%}"]
    print_table("Sweep", ["16 runs, s", "one sweep, s", "share"], [row])
