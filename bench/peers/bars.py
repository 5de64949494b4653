"""The backtest of daily bars, as a quant would write it: a wide CSV of closes in, and a row for each bar out.

Usage: bars.py make FILE STOCKS DAYS   Writes random walks.
       bars.py polars FILE OUT         Least squares on each window, and eight columns.
       bars.py adfuller FILE           statsmodels' test of each window, scaled up from a sample.
       bars.py frame FILE [COLUMNS]    tickfit.replay, from a pandas frame to a frame.
All but the first print the wall seconds. Imports are not timed.
"""

import math
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
import polars as pl

WINDOW = 1000
REPEATS = 3


def best_seconds(job: Callable[[], object], repeats: int = REPEATS) -> float:
    def seconds() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return min(seconds() for _ in range(repeats))


def make(path: str, stocks: int, days: int) -> None:
    chance = np.random.default_rng(stocks)
    returns = chance.standard_normal((stocks, days)) * chance.uniform(0.005, 0.02, (stocks, 1))
    closes = chance.uniform(10, 300, (stocks, 1)) * np.exp(returns.cumsum(axis=1))
    dates = pd.bdate_range("2005-01-03", periods=days).strftime("%Y-%m-%d").to_list()
    table = pl.DataFrame({"Date": dates, **{f"S{place:03}": each for place, each in enumerate(closes)}})
    table.write_csv(path, float_precision=4)


def with_polars(path: str, out: str) -> None:
    x, y, phi, kappa, sigma = map(pl.col, ("x", "y", "phi", "kappa", "sigma"))
    long = pl.scan_csv(path).unpivot(index="Date", variable_name="symbol", value_name="y")
    (
        long.with_columns(x=y.shift().over("symbol"))
        .with_columns(
            cov=pl.rolling_cov(x, y, window_size=WINDOW).over("symbol"),
            mean_x=x.rolling_mean(WINDOW).over("symbol"),
            mean_y=y.rolling_mean(WINDOW).over("symbol"),
            var_x=x.rolling_var(WINDOW).over("symbol"),
            var_y=y.rolling_var(WINDOW).over("symbol"),
        )
        .with_columns(phi=pl.col("cov") / pl.col("var_x"))
        .with_columns(
            kappa=-phi.log(),
            mean=(pl.col("mean_y") - phi * pl.col("mean_x")) / (1 - phi),
            sigma=(pl.col("var_y") - phi**2 * pl.col("var_x")).sqrt(),
        )
        .with_columns(
            half_life=math.log(2) / kappa,
            kappa_se=sigma / (pl.col("var_x") * WINDOW).sqrt(),
            z=(y - pl.col("mean")) / pl.col("var_y").sqrt(),
        )
        .select("symbol", "Date", "kappa", "kappa_se", "half_life", "mean", "sigma", "z")
        .collect()
        .write_csv(out)
    )


def adfuller_seconds(path: str) -> float:
    """Like tickfit's test, it chooses among up to 12 lags. Only full windows are counted."""
    from statsmodels.tsa.stattools import adfuller

    closes = pd.read_csv(path, index_col="Date").to_numpy()
    days, stocks = closes.shape
    sample = [closes[first : first + WINDOW, first % stocks] for first in range(200)]
    seconds = best_seconds(lambda: [adfuller(each, maxlag=12, autolag="BIC") for each in sample], repeats=1)
    return float(seconds / len(sample) * stocks * (days - WINDOW + 1))


def frame_seconds(path: str, columns: str | None = None) -> float:
    import tickfit

    frame = pd.read_csv(path, index_col="Date", parse_dates=True)
    return best_seconds(lambda: tickfit.replay(frame, fit="ou", columns=columns))


if __name__ == "__main__":
    job, file, *rest = sys.argv[1:]
    if job == "make":
        make(file, *map(int, rest))
    elif job == "polars":
        print(best_seconds(lambda: with_polars(file, *rest)))
    else:
        print(adfuller_seconds(file) if job == "adfuller" else frame_seconds(file, *rest))
