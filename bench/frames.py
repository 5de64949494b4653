"""The Python package on Parquet and on frames, beside Polars and csp."""

import os
import sys
import tempfile
from pathlib import Path

from running import BUILD, NATIVE_PACKAGE, ROOT, output_of, print_table

PEERS = ROOT / "bench/peers"
CSP = Path(os.environ.get("TICKFIT_CSP", ROOT / "build/csp"), "bin/python")
PORTABLE_PACKAGE = {"PYTHONPATH": str(BUILD.with_name("portable") / "python")}
DEFAULT_FITS = "density,transition,ou,volatility"
FITS = {DEFAULT_FITS: "`tickfit.replay`, with the default fits", "ou": '`tickfit.replay(fit="ou")`'}
PARQUET_TICKS = 10_000_000
REPEATS = 3


def print_against(title: str, peer: str, peer_seconds: float, own: dict[str, float]) -> None:
    rows = [[FITS[fits], f"{seconds:.2f}", f"{peer_seconds / seconds:.1f}x"] for fits, seconds in own.items()]
    print_table(title, ["", "seconds", f"against {peer}"], [*rows, [peer, f"{peer_seconds:.2f}", ""]])


def parquet() -> None:
    """The job of [Backtest](#backtest) in Python, from a Parquet file that Polars wrote. tickfit returns a frame, and
    Polars writes its slopes as a CSV."""
    script = PEERS / "backtest.py"
    with tempfile.TemporaryDirectory() as folder:
        ticks = Path(folder, "ticks.parquet")
        output_of(sys.executable, script, "make", ticks, PARQUET_TICKS)
        polars = min(float(output_of(sys.executable, script, "polars", ticks).split(",")[2]) for _ in range(REPEATS))
        replay = (sys.executable, PEERS / "package.py", "file", ticks)
        own = {fits: float(output_of(*replay, fits, variables=NATIVE_PACKAGE)) for fits in FITS}
    print_against("Parquet", "Polars", polars, own)


def stream() -> None:
    """Wall time on ten series of 100,000 one-second samples in memory: fit a sliding hour each minute. tickfit takes a
    pandas frame and returns one. csp, a stream engine in C++, gives a least-squares slope, on one thread. The
    package is that of the `portable` preset, as in the wheel."""
    script = PEERS / "stream.py"
    own = {fits: float(output_of(sys.executable, script, "tickfit", fits, variables=PORTABLE_PACKAGE)) for fits in FITS}
    print_against("Samples from a frame", "csp", float(output_of(CSP, script, "csp")), own)
