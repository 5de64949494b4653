"""Time the backtest that a quant would write instead of using tickfit.

The job: read a tick CSV, take each symbol's last price every second, fit a least-squares
Ornstein-Uhlenbeck model on a sliding hour, and write one row per symbol and minute.
tickfit's equivalent, which fits the robust model instead, is

    tickfit replay FILE --step 1s --window 1h --every 1m --fit ou -o out.csv

Usage: backtest.py make FILE [TICKS [SEED]]    write a test file (20 symbols, 5 ticks/s each)
       backtest.py polars|duckdb|pandas FILE   print CSV: peer,rows_out,wall_s,cpu_s
A FILE that ends in .parquet is Parquet, for make and polars.
Needs conda-forge's numpy, pandas, pyarrow, polars and python-duckdb. Imports are not timed.
"""

import importlib
import os
import sys
import tempfile
import time
from typing import Any

SECOND, WINDOW, EVERY, SYMBOLS = 10**9, 3600, 60, 20


def make(path: str, ticks: int = 10_000_000, seed: int = 1) -> None:
    import numpy as np
    import polars as pl

    rng = np.random.default_rng(seed)
    each = ticks // SYMBOLS
    frames = []
    for s in range(SYMBOLS):
        gaps = rng.exponential(0.2, each)
        decay = np.exp(-gaps / rng.uniform(30, 300))
        shocks = rng.standard_normal(each) * np.sqrt(1 - decay**2)
        level, levels = 0.0, []
        for d, e in zip(decay.tolist(), shocks.tolist(), strict=True):
            level = d * level + e
            levels.append(level)
        frames.append(
            pl.DataFrame(
                {
                    "time": 1_767_261_600 * SECOND + (np.cumsum(gaps) * SECOND).astype(np.int64),
                    "symbol": f"S{s:02d}",
                    "price": np.round(100 + np.array(levels), 3),
                }
            )
        )
    table = pl.concat(frames).sort("time")
    (table.write_parquet if path.endswith(".parquet") else table.write_csv)(path)


def polars(pl: Any, path: str, out: str) -> Any:
    ticks = pl.scan_parquet(path) if path.endswith(".parquet") else pl.scan_csv(path)
    last = ticks.group_by("symbol", second=pl.col("time") // SECOND).agg(pl.col("price").last())
    grid = (
        last.group_by("symbol")
        .agg(second=pl.int_range(pl.col("second").min(), pl.col("second").max() + 1))
        .explode("second")
    )
    x, y = pl.col("x"), pl.col("y")
    phi = (pl.rolling_cov(x, y, window_size=WINDOW) / x.rolling_var(WINDOW)).over("symbol")
    result = (
        grid.join(last, on=["symbol", "second"], how="left")
        .sort("symbol", "second")
        .with_columns(y=pl.col("price").forward_fill())
        .with_columns(x=y.shift().over("symbol"))
        .with_columns(kappa=-phi.log())
        .filter(pl.col("second") % EVERY == 0)
        .drop_nulls("kappa")
        .collect()
    )
    result.write_csv(out)
    return len(result)


def duckdb(db: Any, path: str, out: str) -> Any:
    return (
        db.connect()
        .execute(
            f"""
        copy (
          with last as (select symbol, time // {SECOND} as s, arg_max(price, time) as price
                        from read_csv($path) group by all),
          grid as (select symbol, unnest(range(min(s), max(s) + 1)) as s from last group by symbol),
          filled as (select symbol, s, last_value(price ignore nulls)
                       over (partition by symbol order by s) as y
                     from grid left join last using (symbol, s)),
          pairs as (select *, lag(y) over (partition by symbol order by s) as x from filled),
          fits as (select symbol, s, regr_slope(y, x) over w as phi, count(x) over w as n from pairs
                   window w as (partition by symbol order by s rows {WINDOW - 1} preceding))
          select symbol, s, -ln(phi) as kappa from fits where s % {EVERY} = 0 and n = {WINDOW}
        ) to '{out}'""",
            {"path": path},
        )
        .fetchone()[0]
    )


def pandas(pd: Any, path: str, out: str) -> Any:
    import numpy as np

    ticks = pd.read_csv(path, engine="pyarrow")
    rows = {}
    for symbol, one in ticks.groupby("symbol"):
        y = one["price"].groupby(one["time"] // SECOND).last()
        y = y.reindex(range(y.index[0], y.index[-1] + 1), method="ffill")
        x = y.shift()
        kappa = -np.log(x.rolling(WINDOW).cov(y) / x.rolling(WINDOW).var())
        rows[symbol] = kappa[kappa.index % EVERY == 0].dropna()
    result = pd.concat(rows)
    result.to_csv(out)
    return len(result)


def main(what: str, path: str, *numbers: str) -> None:
    if what == "make":
        make(path, *(int(float(n)) for n in numbers))
        return
    job = {"polars": polars, "duckdb": duckdb, "pandas": pandas}[what]
    library = importlib.import_module(what)
    with tempfile.TemporaryDirectory() as folder:
        wall, cpu = time.perf_counter(), time.process_time()
        rows = job(library, path, os.path.join(folder, "out.csv"))
        print(f"{what},{rows},{time.perf_counter() - wall:.3f},{time.process_time() - cpu:.3f}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
