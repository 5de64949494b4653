"""The daemon under load, by `tickfit latency` and bench/flood. These parts need no peers."""

import json
import math
import os
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from dashboards import open_dashboards
from running import BUILD, TICKFIT, output_of, print_table

SERIES = 1000
TICKS_PER_SOLVE = 3000  # 100 ticks a second, and a solve every 30 s
DEFAULT_FITS = 3
ROUND_TICKS = 2 * SERIES * TICKS_PER_SOLVE  # so that every round holds the same solves
LIVE_BATCH = 64
DAEMON = (TICKFIT, "run", "--http", "127.0.0.1:0")
TROUBLES = ("shed", "missing", "gaps", "restarts", "malformed", "repeated", "refused", "invalid", "late", "wild_time")


def flood(series: int, per_message: int, rounds: int, ticks: int, *command: object) -> Any:
    """With a daemon, it stops the benchmark unless every tick and every estimate is accounted for."""
    report = json.loads(output_of(BUILD / "bench/tickfit_flood", series, per_message, rounds, ticks, *command))
    if command:
        after, status = report["after"], report["after"]["status"]
        adds_up = (status["series"], status["ticks"], status["estimates"]) == (series, after["sent"], after["received"])
        if not adds_up or any(status[name] for name in TROUBLES) or status["journal"]["lost"]:
            sys.exit(f"the daemon's counters do not add up: {after}")
    return report


def flood_default_fits(per_message: int, rounds: int, *flags: object) -> Any:
    report = flood(SERIES, per_message, rounds, ROUND_TICKS, *DAEMON, *flags)
    due = rounds * ROUND_TICKS // TICKS_PER_SOLVE * DEFAULT_FITS
    if (received := report["after"]["received"] - report["before"]["received"]) != due:
        sys.exit(f"{received} estimates came, of {due} that were due")
    return report


def throughput() -> None:
    """1,000 series with the default fits and 100 ticks a second each in event time, sent flat out over loopback TCP,
    beside a SUB loop that only receives the same messages. A shed solve or a counter that is off stops the run."""
    rows = []
    for name, per_message, rounds in (("JSON", 1, 3), ("batches of 64", LIVE_BATCH, 7), ("batches of 1,024", 1024, 7)):
        both = (flood_default_fits(per_message, rounds), flood(SERIES, per_message, rounds, ROUND_TICKS))
        rates = [ROUND_TICKS / min(each["seconds"] for each in report["rounds"]) / 1e6 for report in both]
        costs = [min(each["cpu_seconds"] for each in report["rounds"]) / ROUND_TICKS * 1e9 for report in both]
        rows.append([name, *(f"{r:.1f}" for r in rates), f"{rates[0] / rates[1]:.0%}", *(f"{c:.0f}" for c in costs)])
    header = ["messages", "daemon, M ticks/s", "bare SUB, M ticks/s", "share", "daemon, CPU ns a tick", "bare, CPU ns"]
    print_table("Throughput of the daemon", header, rows)


def timed(*flags: object) -> Any:
    report = json.loads(output_of(TICKFIT, "latency", "--search=false", "--format", "json", *flags))
    if not report["daemon"]["sustained"] or not report["forwarder"]["sustained"]:
        print(f"the rate was not sustained; is the machine busy? {report}", file=sys.stderr)
    return report


def latency() -> None:
    """`tickfit latency` at 100,000 JSON ticks a second over 1,000 series, with `ou` and the journal, beside a bare
    forwarder. *Aligned*, all series solve at the same instant, and the last waits for the others."""
    rows = []
    loads = {"`--stagger`": ("--stagger", "--for", "20s"), "aligned": ("--every", "3s", "--for", "6s")}
    for name, flags in loads.items():
        with tempfile.TemporaryDirectory() as journal:
            report = timed("--fit", "ou", "--series", SERIES, "--journal", journal, *flags)
        ours, bare = report["daemon"]["latency_us"], report["forwarder"]["latency_us"]
        rows.append(
            [name, *(f"{ours[p]:,.0f} / {bare[p]:,.0f} ({ours[p] / bare[p]:.2f}x)" for p in ("p50", "p99", "max"))]
        )
    print_table("Tick to estimate: daemon / forwarder", ["solves", "p50, µs", "p99, µs", "max, µs"], rows)


def resident() -> None:
    """With the default fits, and solves just frequent enough to fill the dashboard's history."""
    rows = []
    for series in (SERIES, 10 * SERIES):
        peak = flood(series, LIVE_BATCH, 1, series, *DAEMON, "--every", "1m")["peak_mib"]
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
            flags = ("--fit", "density,transition,ou,volatility", "--every", "5s", "--stagger", "--for", "4s")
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
        report = flood_default_fits(LIVE_BATCH, rounds, "--journal", journal, "--journal-limit", "256MiB")
    sizes = [each["resident_mib"] for each in report["rounds"]]
    shown = sorted({0, *((rounds - 1) * quarter // 4 for quarter in range(1, 5))})
    rows = [[f"{report['before']['sent'] + (i + 1) * ROUND_TICKS:,}", f"{sizes[i]:.1f}"] for i in shown]
    print_table("Soak", ["ticks", "resident MiB"], rows)
    print(
        f"\nAll {report['after']['sent']:,} ticks were counted, and all {report['after']['received']:,} estimates came."
    )
    if min(sizes[-(rounds // 4 + 1) :]) > most_growth * max(sizes[: rounds // 4 + 1]):
        sys.exit("memory has grown")
