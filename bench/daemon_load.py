"""The daemon under load, by `tickfit latency` and bench/flood. These parts need no peers."""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from dashboards import open_dashboards
from running import BUILD, TICKFIT, output_of, print_table

SERIES = 1000
TICKS_PER_SOLVE = 3000  # 100 ticks a second, and a solve every 30 s
ROUND_TICKS = 2 * SERIES * TICKS_PER_SOLVE  # so that every round holds the same solves
LIVE_BATCH = 64
DAEMON = (TICKFIT, "run", "--http", "127.0.0.1:0")
TROUBLES = ("shed", "missing", "gaps", "restarts", "malformed", "repeated", "refused", "invalid", "late", "wild_time")


def default_fits() -> list[str]:
    """As the daemon names them when it starts."""
    command = [str(TICKFIT), "run", "--check", "--feed", "tcp://127.0.0.1:5555"]
    named = re.search(r"--fit (\S+)", subprocess.run(command, check=True, capture_output=True, text=True).stderr)
    return named[1].split(",") if named else sys.exit("the daemon did not name its fits")


def flood(series: int, per_message: Sequence[int], rounds: int, ticks: int, *command: object) -> Any:
    """The rounds take the sizes of message in turn. With a daemon, it stops the benchmark unless every tick and every
    estimate is accounted for."""
    sizes = ",".join(map(str, per_message))
    report = json.loads(output_of(BUILD / "bench/tickfit_flood", series, sizes, rounds, ticks, *command))
    if command:
        after, status = report["after"], report["after"]["status"]
        adds_up = (status["series"], status["ticks"], status["estimates"]) == (series, after["sent"], after["received"])
        if not adds_up or any(status[name] for name in TROUBLES) or status["journal"]["lost"]:
            sys.exit(f"the daemon's counters do not add up: {after}")
    return report


def flood_default_fits(per_message: Sequence[int], rounds: int, *flags: object) -> Any:
    report = flood(SERIES, per_message, rounds, ROUND_TICKS, *DAEMON, *flags)
    due = rounds * ROUND_TICKS // TICKS_PER_SOLVE * len(default_fits())
    if (received := report["after"]["received"] - report["before"]["received"]) != due:
        sys.exit(f"{received} estimates came, of {due} that were due")
    return report


def throughput() -> None:
    """1,000 series with the default fits and 100 ticks a second each in event time, sent flat out over loopback TCP,
    beside a SUB loop that only receives the same messages. A shed solve or a counter that is off stops the run."""
    sizes = (1, LIVE_BATCH, 1024, LIVE_BATCH, 1024, 1024)
    rounds = 2 * len(sizes)
    reports = (flood_default_fits(sizes, rounds), flood(SERIES, sizes, rounds, ROUND_TICKS))
    rows = []
    for name, size in (("JSON", 1), ("batches of 64", LIVE_BATCH), ("batches of 1,024", 1024)):
        both = [[each for each in report["rounds"] if each["per_message"] == size] for report in reports]
        rates = [ROUND_TICKS / min(each["seconds"] for each in own) / 1e6 for own in both]
        costs = [min(each["cpu_seconds"] for each in own) / ROUND_TICKS * 1e9 for own in both]
        rows.append([name, *(f"{r:.1f}" for r in rates), f"{rates[0] / rates[1]:.0%}", *(f"{c:.0f}" for c in costs)])
    header = ["messages", "daemon, M ticks/s", "bare SUB, M ticks/s", "share", "daemon, CPU ns a tick", "bare, CPU ns"]
    print_table("Throughput of the daemon", header, rows)


def solve_in_daemon() -> None:
    """CPU time of all the daemon's threads for one solve of the default fits, with its messages sent to a reader: what
    a flood of batches costs with a solve every 30 s, less what it costs with none. Between two solves of a series all
    the others have used the caches. That, the text of about 130 numbers, and ZeroMQ's sending of four messages are why
    it is several times the sum of the [fits' own solves](#fits-one-sample-one-solve)."""
    series, rounds, solves = 100, 6, 1000

    def cpu_seconds(every: str) -> float:
        report = flood(series, [1024], rounds, solves * TICKS_PER_SOLVE, *DAEMON, "--every", every)
        return float(min(each["cpu_seconds"] for each in report["rounds"]))

    cost = (cpu_seconds("30s") - cpu_seconds("1d")) / solves * 1e6
    print_table("A solve in the daemon", ["series", "CPU µs a solve"], [[str(series), f"{cost:.0f}"]])


def timed(*flags: object) -> Any:
    report = json.loads(output_of(TICKFIT, "latency", "--search=false", "--format", "json", *flags))
    if not report["daemon"]["sustained"] or not report["forwarder"]["sustained"]:
        print(f"the rate was not sustained; is the machine busy? {report}", file=sys.stderr)
    return report


def latency() -> None:
    """`tickfit latency` beside a bare forwarder: 100,000 JSON ticks a second over 100 series, with the default fits.
    With no flags all series solve at the same instant, and the last waits for the others. A tick comes every
    10 µs, so the wait grows with whatever a solve takes beyond that. On two cores the load itself takes one."""
    rows = []
    for name, flags in {"no flags": (), "`--stagger`": ("--stagger", "--for", "6s")}.items():
        report = timed(*flags)
        ours, bare = report["daemon"]["latency_us"], report["forwarder"]["latency_us"]
        rows.append(
            [name, *(f"{ours[p]:,.0f} / {bare[p]:,.0f} ({ours[p] / bare[p]:.2f}x)" for p in ("p50", "p99", "max"))]
        )
    print_table("Tick to estimate: daemon / forwarder", ["settings", "p50, µs", "p99, µs", "max, µs"], rows)


def resident() -> None:
    """With the default fits, and solves just frequent enough to fill the dashboard's history."""
    rows = []
    for series in (SERIES, 10 * SERIES):
        peak = flood(series, [LIVE_BATCH], 1, series, *DAEMON, "--every", "1m")["peak_mib"]
        rows.append([f"{series:,}", f"{peak:,.0f}", f"{peak * 1024 / series:.0f}"])
    print_table("Memory of the daemon", ["series with full windows", "peak MiB", "KiB a series"], rows)


def drift_neighbour() -> None:
    """Median latency of 99 staggered `ou` series when the hundredth runs `ou` or `drift`. The two take turns.
    Runs vary widely on few cores, so a ratio under 1 says only that no rise was seen."""
    turns = 3
    neighbours = {
        "ou": 'fit = "ou"',
        "drift": 'fit = "drift"\ndrift.formula = "theta*(100-x)"\ndrift.bounds = "theta=0.001..1"\n'
        'drift.method = "distance"',
    }
    medians: dict[str, list[float]] = {fit: [] for fit in neighbours}
    with tempfile.TemporaryDirectory() as folder:
        for fit in list(neighbours) * turns:
            config = Path(folder, "daemon.toml")
            config.write_text(f'fit = "ou"\n[series.NEIGHBOUR]\n{neighbours[fit]}\n')
            report = timed("-c", config, "--stagger", "--every", "5s", "--measure", "SIM*", "--for", "2s")
            medians[fit].append(report["daemon"]["latency_us"]["p50"])
    rows = [
        [f"`{fit}`", ", ".join(f"{p50:.0f}" for p50 in runs), f"{median(runs) / median(medians['ou']):.2f}x"]
        for fit, runs in medians.items()
    ]
    print_table("Beside a drift series", ["the hundredth series", "p50 of the other 99, µs", "ratio"], rows)


def beside_dashboards() -> None:
    """Medians of three turns with 100 series. Each case has the same daemon, but for who is looking.
    These vary as widely from run to run."""
    turns = 3
    cases = {"`--http off`": None, "none open": 0, "five open": 5}
    runs: dict[str, list[Any]] = {case: [] for case in cases}
    for case, count in list(cases.items()) * turns:
        with open_dashboards(count or 0) as address:
            flags = ("--every", "5s", "--stagger", "--for", "4s")
            runs[case].append(timed(*flags, *([] if count is None else ["--http", address]))["daemon"]["latency_us"])
    middle = {case: {p: median(run[p] for run in runs[case]) for p in ("p50", "p99")} for case in cases}
    rows = [
        [case, f"{each['p50']:.0f}", f"{each['p50'] / middle['none open']['p50']:.2f}x", f"{each['p99']:,.0f}"]
        for case, each in middle.items()
    ]
    print_table("Beside dashboards", ["dashboards", "p50, µs", "ratio", "p99, µs"], rows)


def soak() -> None:
    """The load of [Throughput](#throughput-of-the-daemon) in batches, with the journal on. The dashboard's history
    fills its 96 MiB as the run goes. `TICKFIT_SOAK_TICKS` sets another length."""
    least_rounds, most_growth = 8, 1.05  # the journal's queue comes and goes
    rounds = max(least_rounds, math.ceil(float(os.environ.get("TICKFIT_SOAK_TICKS", "1e9")) / ROUND_TICKS))
    with tempfile.TemporaryDirectory() as journal:
        report = flood_default_fits([LIVE_BATCH], rounds, "--journal", journal, "--journal-limit", "256MiB")
    sizes = [each["resident_mib"] for each in report["rounds"]]
    shown = sorted({0, *((rounds - 1) * quarter // 4 for quarter in range(1, 5))})
    rows = [[f"{report['before']['sent'] + (i + 1) * ROUND_TICKS:,}", f"{sizes[i]:.1f}"] for i in shown]
    print_table("Soak", ["ticks", "resident MiB"], rows)
    print(
        f"\nAll {report['after']['sent']:,} ticks were counted, and all {report['after']['received']:,} estimates came."
    )
    if min(sizes[-(rounds // 4 + 1) :]) > most_growth * max(sizes[: rounds // 4 + 1]):
        sys.exit("memory has grown")
