"""Time Python's kernel density packages on one estimate of a whole window.

Usage: kde.py N ...   Prints CSV: peer,task,n,grid,microseconds (CPU time, best batch).
Each is given its bandwidth. kde1d is the density of x, and kde2d that of (x[t], x[t+1] - x[t]).
"""

import sys
import time
from collections.abc import Callable

import numpy as np
import numpy.typing as npt
from KDEpy import FFTKDE
from scipy.signal import lfilter
from statsmodels.nonparametric.kde import KDEUnivariate


def best_microseconds(call: Callable[[], object], batch_seconds: float = 0.05, batches: int = 5) -> float:
    call()
    best = float("inf")
    for _ in range(batches):
        start, calls = time.process_time(), 0
        while (used := time.process_time() - start) < batch_seconds:
            call()
            calls += 1
        best = min(best, used / calls)
    return best * 1e6


def autoregression(n: int) -> tuple[npt.NDArray[np.float64], npt.NDArray[np.float64]]:
    """Levels of unit variance, and the step from each."""
    path = lfilter([1.0], [1.0, -0.9], np.random.default_rng(1).standard_normal(n + 101))[100:]
    return path[:-1] / path.std(), np.diff(path) / path.std()


def time_peers(n: int) -> None:
    x, step = autoregression(n)
    pairs = np.column_stack([x, step / step.std()])  # FFTKDE takes one bandwidth
    h1, h2 = 1.06 * n ** (-1 / 5), 1.06 * n ** (-1 / 6)
    jobs: list[tuple[str, str, str, Callable[[], object]]] = [
        ("KDEpy", "kde1d", "512", lambda: FFTKDE(bw=h1).fit(x).evaluate(512)),
        ("statsmodels", "kde1d", "512", lambda: KDEUnivariate(x).fit(bw=h1, fft=True, gridsize=512)),
        ("KDEpy", "kde2d", "64x64", lambda: FFTKDE(bw=h2).fit(pairs).evaluate((64, 64))),
    ]
    for peer, task, grid, call in jobs:
        print(f"{peer},{task},{n},{grid},{best_microseconds(call):.1f}", flush=True)


if __name__ == "__main__":
    print("peer,task,n,grid,microseconds")
    for size in sys.argv[1:]:
        time_peers(int(float(size)))
