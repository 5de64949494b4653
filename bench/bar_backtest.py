"""The backtest of daily bars, beside its peers."""

import sys
import tempfile
from decimal import Decimal
from pathlib import Path

from running import NATIVE_PACKAGE, ONE_THREAD, ROOT, TICKFIT, best_seconds, output_of, print_table

SCRIPT = (sys.executable, ROOT / "bench/peers/bars.py")
STOCKS = 500
FRAME_STOCKS = 100
DAYS = 5000
COLUMNS = "ou_kappa,ou_kappa_se,ou_half_life,ou_mean,ou_sigma,ou_z"


def times(ratio: float) -> str:
    """Two digits, and no exponent however small the ratio is."""
    rounded = Decimal(f"{ratio:.2g}")
    return f"{rounded:f}x"


def bars() -> None:
    """Wall time on a wide CSV of 500 stocks by 5,000 days, with a window of 1,000 days. The CSV that is written has a
    row for each bar and eight columns: the series, the time, `kappa`, its error, `half_life`, `mean`, `sigma` and `z`.
    Polars fits least squares, which gives no test, and does not sync its file. statsmodels gives only the test, on one
    thread, and is scaled up from 200 windows. The first row and that of `--every 1` are single runs. The second table
    is `tickfit.replay` with `fit="ou"`, from a pandas frame of 100 such stocks to a frame."""
    with tempfile.TemporaryDirectory() as folder:
        closes, few, out = (Path(folder, name) for name in ("closes.csv", "few.csv", "out.csv"))
        output_of(*SCRIPT, "make", closes, STOCKS, DAYS)
        output_of(*SCRIPT, "make", few, FRAME_STOCKS, DAYS)
        polars = float(output_of(*SCRIPT, "polars", closes, out))
        adfuller = float(output_of(*SCRIPT, "adfuller", closes, variables=ONE_THREAD))
        to_csv = (TICKFIT, "replay", closes, "--fit", "ou", "--columns", COLUMNS, "-o", out)
        seconds = {
            "`replay` with no flags, to the table": best_seconds(TICKFIT, "replay", closes, repeats=1),
            "`replay --fit ou`, to CSV": best_seconds(*to_csv),
            "the same with `--every 1`": best_seconds(*to_csv, "--every", 1, repeats=1),
            "Polars, to CSV": polars,
            "statsmodels' `adfuller` at each bar": adfuller,
        }
        from_frame = {
            "all": float(output_of(*SCRIPT, "frame", few, variables=NATIVE_PACKAGE)),
            "the eight": float(output_of(*SCRIPT, "frame", few, COLUMNS, variables=NATIVE_PACKAGE)),
        }
    rows = [[name, f"{s:,.2f}", f"{s / (STOCKS * DAYS) * 1e6:,.2f}", times(polars / s)] for name, s in seconds.items()]
    print_table("Daily bars", ["", "seconds", "µs a bar", "against Polars"], rows)
    rows = [[name, f"{s:.2f}", f"{s / (FRAME_STOCKS * DAYS) * 1e6:.2f}"] for name, s in from_frame.items()]
    print_table("Daily bars from a frame", ["columns", "seconds", "µs a bar"], rows)
