"""Time tickfit beside its peers in one run, and write docs/performance.md. Arguments name the parts to run.

Run it with the Python of the environment in bench/peers/environment.yml; scripts/bench does.
"""

import csv
import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from bar_backtest import bars
from daemon_load import beside_dashboards, drift_neighbour, latency, resident, soak, solve_in_daemon, throughput
from frames import DEFAULT_FITS, parquet, stream
from page import rewrite
from replays import replay_costs, scaling, sweep
from restarts import checkpoints, restarts
from running import BUILD, NATIVE_PACKAGE, ONE_THREAD, ROOT, TICKFIT, best_seconds, output_of, print_table

PEERS = ROOT / "bench/peers"
RSCRIPT = Path(sys.executable).with_name("Rscript")
SIZES = (1000, 10_000, 100_000, 1_000_000)
GRIDS = {"kde1d": "512", "kde2d": "64 x 64"}
REPEATS = 3
BACKTEST_TICKS = 10_000_000
BACKTEST_FLAGS = ("--step", "1s", "--window", "1h", "--every", "1m")
DAEMON_PARTS = (
    latency,
    throughput,
    solve_in_daemon,
    resident,
    drift_neighbour,
    beside_dashboards,
    restarts,
    checkpoints,
    soak,
)


def own_nanoseconds(
    prefix: str, program: Path = BUILD / "bench/tickfit_bench", variables: dict[str, str] | None = None
) -> dict[str, float]:
    """The best CPU time of each benchmark whose name starts so."""
    flags = [f"--benchmark_filter=^{prefix}", "--benchmark_format=json", "--benchmark_min_time=0.05"]
    report = json.loads(output_of(program, *flags, f"--benchmark_repetitions={REPEATS}", variables=variables))
    best: dict[str, float] = {}
    for run in report["benchmarks"]:
        if run.get("error_occurred"):
            sys.exit(f"{run['name']}: {run['error_message']}")
        if run["run_type"] == "iteration":
            best[run["name"]] = min(run["cpu_time"], best.get(run["name"], float("inf")))
    return best


def fastest_densities() -> dict[tuple[str, int], tuple[float, str]]:
    """The microseconds and name of the fastest peer, by task and size."""
    best: dict[tuple[str, int], tuple[float, str]] = {}
    for program, script in ((sys.executable, "kde.py"), (RSCRIPT, "kde.R")):
        for row in csv.DictReader(output_of(program, PEERS / script, *SIZES, variables=ONE_THREAD).splitlines()):
            job, timing = (row["task"], int(row["n"])), (float(row["microseconds"]), row["peer"])
            best[job] = min(timing, best.get(job, timing))
    return best


def against(us: float, peer_us: float) -> str:
    return f"{us:,.1f} ({peer_us / us:,.{0 if peer_us > 10 * us else 1}f}x)"


def densities() -> None:
    """CPU time on one thread, beside KernSmooth, ks and R's `density`, and KDEpy and statsmodels. Everyone is given the
    bandwidth. The peers redo the whole window on each call, so *from scratch* (copying the samples in, placing the
    grid, binning, smoothing) is like for like. *Refresh* slides the window on by 100 samples and smooths again."""
    peers = fastest_densities()
    own = own_nanoseconds("kde")
    rows = []
    for task, grid in GRIDS.items():
        for size in SIZES:
            peer_us, peer = peers[task, size]
            cells = [against(own[f"{task}/{job}/{size}"] / 1000, peer_us) for job in ("scratch", "refresh")]
            rows.append([grid, f"{size:,}", f"{peer_us:,.0f} ({peer})", *cells])
    print_table("Densities", ["grid", "window", "fastest peer, µs", "from scratch, µs", "refresh, µs"], rows)


def portable() -> None:
    """The jobs of [Densities](#densities) and [Long memory](#long-memory) in the `portable` preset, which the wheel and
    the Debian package use, beside the `release` preset. The two programs take turns."""
    jobs = "(kde.*/(1000|100000)|memory/scratch/10000)$"
    programs = [ROOT / "build" / preset / "bench/tickfit_kernels" for preset in ("release", "portable")]
    turns = [[own_nanoseconds(jobs, program) for program in programs] for _ in range(2)]
    rows = []
    for job in turns[0][0]:
        native, anywhere = (min(turn[side][job] for turn in turns) / 1000 for side in (0, 1))
        rows.append([f"`{job}`", f"{native:,.1f}", f"{anywhere:,.1f} ({anywhere / native - 1:+.0%})"])
    print_table("The portable build", ["job and window", "native, µs", "portable, µs"], rows)


def fits() -> None:
    """CPU time through the engine's interface, on a clean OU series. A sample includes all upkeep of grids."""
    own = own_nanoseconds("fit/")
    windows = (250, 3600, 1_000_000)
    rows = [
        [
            fit,
            *(f"{own[f'fit/{fit}/sample/{n}']:.0f} ns, {own[f'fit/{fit}/solve/{n}'] / 1000:.1f} µs" for n in windows),
        ]
        for fit in dict.fromkeys(name.split("/")[1] for name in own)
    ]
    print_table("Fits: one sample, one solve", ["fit", *(f"window {n:,}" for n in windows)], rows)


def long_memory() -> None:
    """CPU time on one ARFIMA series, beside R's fracdiff."""
    timings = output_of(RSCRIPT, PEERS / "fracdiff.R", 1000, 10_000, variables=ONE_THREAD)
    own = own_nanoseconds("memory/")
    rows = []
    for row in csv.DictReader(timings.splitlines()):
        peer_us, ours = float(row["microseconds"]), own[f"memory/scratch/{row['n']}"] / 1000
        rows.append([f"{int(row['n']):,}", f"{peer_us:,.0f}", f"{ours:,.0f} ({peer_us / ours:.1f}x)"])
    print_table("Long memory", ["window", "fracdiff, µs", "`memory` with its verdict, from scratch, µs"], rows)


def pairs() -> None:
    """The first stage's test of every pair of 500 random walks of 1,000 rows, in both orders and with one lag, as CPU
    time on one thread. tickfit's time includes its control of false discoveries. The loop of statsmodels' `coint` is
    scaled up from 200 calls. The second table is single runs of the whole command on a CSV of 1,000 rows."""
    script = PEERS / "pairs.py"
    ours = own_nanoseconds("pairs/")["pairs/scan/500"] / 1e9
    timings = csv.reader(output_of(sys.executable, script, 500, variables=ONE_THREAD).splitlines())
    rows = [[peer, f"{float(seconds):.3g}", f"{float(seconds) / ours:,.1f}x"] for peer, seconds in timings]
    print_table("Pairs", ["", "seconds", "against tickfit"], [["tickfit", f"{ours:.3g}", ""], *rows])
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for series in (500, 3000, 5000):
            output_of(sys.executable, script, series, closes := Path(folder, "closes.csv"))
            command = ["/usr/bin/time", "-f", "%e %M", str(TICKFIT), "pairs", str(closes)]
            seconds, kibibytes = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()[-2:]
            rows.append([f"{series:,}", seconds, f"{int(kibibytes) / 1024:.0f}"])
    print_table("`tickfit pairs`", ["series", "seconds", "peak MiB"], rows)


def readers() -> None:
    """CPU time on one thread, from opening a file of a million records to ticks in memory. pyarrow is told the columns'
    types. A file with no ending is read with the layout of its name."""
    with tempfile.TemporaryDirectory() as folder:
        timings = list(
            csv.reader(output_of(sys.executable, PEERS / "readers.py", folder, variables=ONE_THREAD).splitlines())
        )
        own = own_nanoseconds("read/", variables={"TICKFIT_BENCH_FILES": folder})
    rows = []
    for name, records, peer_ns in timings:
        ours = own[f"read/{name}"] / int(records)
        peer = [f"{float(peer_ns):.0f}", f"{float(peer_ns) / ours:.1f}x"] if peer_ns else ["", ""]
        rows.append([f"`{name}`", f"{ours:.0f}", *peer])
    print_table("Readers", ["file", "ns a record", "pyarrow, ns", "against pyarrow"], rows)


def peak_memory() -> None:
    """With the default fits, on one series whose ticks come down a pipe."""
    rows = []
    for ticks in (10**7, 10**8):
        simulate = [str(TICKFIT), "simulate", "ou", "--ticks", str(ticks), "--step", "100ms", "--price-step", "0.01"]
        with subprocess.Popen(simulate, stdout=subprocess.PIPE) as source:
            command = ["/usr/bin/time", "-f", "%M", str(TICKFIT), "replay", "-", "--format", "csv", "-o", os.devnull]
            log = subprocess.run(command, stdin=source.stdout, capture_output=True, text=True, check=True).stderr
        rows.append([f"{ticks:,}", f"{int(log.split()[-1]) / 1024:.1f}"])
    print_table("Memory of `replay`", ["ticks", "peak MiB"], rows)


def free_endpoint() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


def live_seconds(ticks: Path, wire: str) -> float:
    """`publish` returns once the daemon has acknowledged the last tick."""
    feed = free_endpoint()
    command = [str(TICKFIT), "run", "--feed", feed, "--publish", "tcp://127.0.0.1:*", "--fit", "ou", *BACKTEST_FLAGS]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as daemon:
        try:
            return best_seconds(TICKFIT, "publish", ticks, "--speed", "max", "--bind", feed, "--wire", wire, repeats=1)
        finally:
            daemon.terminate()


def backtest() -> None:
    """Wall time on a CSV of 10 million ticks of 20 symbols: sample each second, fit a sliding hour each minute, write a
    CSV. The peers fit least squares, and their imports are not timed. The last two rows send the same file over
    loopback TCP, with both processes on this machine, and are single runs."""
    script = PEERS / "backtest.py"
    with tempfile.TemporaryDirectory() as folder:
        ticks = Path(folder, "ticks.csv")
        output_of(sys.executable, script, "make", ticks, BACKTEST_TICKS)
        seconds = {
            peer: min(float(output_of(sys.executable, script, peer, ticks).split(",")[2]) for _ in range(REPEATS))
            for peer in ("polars", "duckdb", "pandas")
        }
        fastest = min(seconds.values())
        for fit in (DEFAULT_FITS, "ou"):
            command = [TICKFIT, "replay", ticks, *BACKTEST_FLAGS, "--fit", fit, "-o", Path(folder, "out.csv")]
            seconds[f"`replay --fit {fit}`"] = best_seconds(*command)
        for wire in ("batch", "json"):
            seconds[f"`publish --wire {wire}` into `run --fit ou`"] = live_seconds(ticks, wire)
    rows = [[name, f"{s:.2f}", f"{BACKTEST_TICKS / s / 1e6:.1f}", f"{fastest / s:.1f}x"] for name, s in seconds.items()]
    print_table("Backtest", ["", "seconds", "million ticks/s", "against the fastest peer"], rows)


def python() -> None:
    """The jobs of [Densities](#densities) and [Backtest](#backtest), through the Python package."""
    package = (sys.executable, PEERS / "package.py")
    peers = fastest_densities()
    rows = []
    printed = output_of(*package, "kde", *SIZES, variables=NATIVE_PACKAGE | ONE_THREAD)
    for task, size, us in sorted(csv.reader(printed.splitlines())):
        peer_us, peer = peers[task, int(size)]
        rows.append([GRIDS[task], f"{int(size):,}", f"{peer_us:,.0f} ({peer})", against(float(us), peer_us)])
    print_table("Python", ["grid", "window", "fastest peer, µs", "from scratch, from Python, µs"], rows)

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        ticks = Path(folder, "ticks.csv")
        output_of(sys.executable, PEERS / "backtest.py", "make", ticks, BACKTEST_TICKS)
        for fit in (DEFAULT_FITS, "ou"):
            command = [TICKFIT, "replay", ticks, *BACKTEST_FLAGS, "--fit", fit, "-o", Path(folder, "out.csv")]
            own = best_seconds(*command)
            timings = map(float, output_of(*package, "replay", ticks, fit, variables=NATIVE_PACKAGE).split())
            rows.append([f"`{fit}`", f"{own:.2f}", *(f"{s:.2f} ({s / own - 1:+.0%})" for s in timings)])
    print_table("Python's `replay`", ["fits", "the command, s", "from the file, s", "from a DataFrame, s"], rows)


if __name__ == "__main__":
    order = (backtest, sweep, scaling, replay_costs, readers, peak_memory, densities, fits, long_memory, pairs, python)
    every_part = (bars, *order, parquet, stream, portable, *DAEMON_PARTS)
    groups = {"daemon": DAEMON_PARTS, **{part.__name__: (part,) for part in every_part}}
    if unknown := set(sys.argv[1:]) - set(groups):
        sys.exit(f"there is no part {', '.join(unknown)}; there are {', '.join(groups)}")
    for chosen in [part for name in sys.argv[1:] for part in groups[name]] or every_part:
        rewrite(chosen, every_part)
