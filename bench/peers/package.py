"""Time the tickfit package on the jobs of its peers, whose data and timer it shares.

Usage: package.py kde N ...   Prints CSV: task,n,microseconds (CPU time, best batch).
       package.py replay FILE FITS   Prints the best wall seconds from the file, and from a frame of it.
       package.py file FILE FITS   Prints those from the file alone.
"""

import sys
import time

import pandas as pd
from kde import autoregression, best_microseconds

import tickfit

REPEATS = 3


def time_densities(n: int) -> None:
    x, step = autoregression(n)
    h1, h2 = 1.06 * n ** (-1 / 5), 1.06 * n ** (-1 / 6)
    bandwidths = h2, h2 * float(step.std())
    print(f"kde1d,{n},{best_microseconds(lambda: tickfit.density(x, h1)):.1f}")
    print(f"kde2d,{n},{best_microseconds(lambda: tickfit.joint_density(x, bandwidths)):.1f}")


def replay_seconds(source: str | pd.DataFrame, fits: str) -> float:
    start = time.perf_counter()
    tickfit.replay(source, fit=fits, step="1s", window="1h", every="1m")
    return time.perf_counter() - start


if __name__ == "__main__":
    if sys.argv[1] == "kde":
        for size in sys.argv[2:]:
            time_densities(int(size))
    elif sys.argv[1] == "file":
        print(min(replay_seconds(*sys.argv[2:]) for _ in range(REPEATS)))
    else:
        path, fits = sys.argv[2:]
        for source in (path, pd.read_csv(path, engine="pyarrow")):
            print(min(replay_seconds(source, fits) for _ in range(REPEATS)))
