"""Time the Engle-Granger test of every pair of a universe, in both orders and with one lag.

Usage: pairs.py SERIES        Prints CSV: peer,seconds (CPU time).
       pairs.py SERIES FILE   Writes that universe as a CSV of daily closes instead.
"""

import sys
import time
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import numpy.typing as npt
import pandas as pd
from statsmodels.tsa.stattools import coint

Floats: TypeAlias = npt.NDArray[np.float64]
ROWS = 1000
TIMED_CALLS = 200


def by_gram_matrices(prices: Floats) -> Floats:
    """The t of each column on each other one, from six products of the lagged levels and steps."""
    x = prices - prices.mean(axis=0)
    scatter = x.T @ x
    ratio = scatter / np.diag(scatter)
    squared_ratio = ratio * ratio
    steps = np.diff(x, axis=0)
    level, step, lagged = x[1:-1], steps[1:], steps[:-1]

    def of_residuals(one: Floats, other: Floats) -> Floats:
        gram = one.T @ other
        own = np.diag(gram)
        result: Floats = own[:, None] - ratio * (gram + gram.T) + squared_ratio * own
        return result

    lag_lag, level_lag, step_lag = (of_residuals(each, lagged) for each in (lagged, level, step))
    with np.errstate(all="ignore"):
        level_level = of_residuals(level, level) - level_lag**2 / lag_lag
        level_step = of_residuals(level, step) - level_lag * step_lag / lag_lag
        step_step = of_residuals(step, step) - step_lag**2 / lag_lag
        t: Floats = level_step / np.sqrt((level_level * step_step - level_step**2) / (len(x) - 4))
    return t


def by_statsmodels(prices: Floats) -> list[float]:
    return [coint(prices[:, 0], prices[:, j], maxlag=1, autolag=None)[0] for j in range(1, TIMED_CALLS + 1)]


def best_seconds(call: Callable[[], object], repeats: int) -> float:
    def seconds() -> float:
        start = time.process_time()
        call()
        return time.process_time() - start

    return min(seconds() for _ in range(repeats))


if __name__ == "__main__":
    series = int(sys.argv[1])
    walks = 500 + np.random.default_rng(1).standard_normal((ROWS, series)).cumsum(axis=0)
    if len(sys.argv) > 2:
        days = pd.bdate_range("2020-01-01", periods=ROWS, name="Date")
        pd.DataFrame(walks, days).add_prefix("S").to_csv(sys.argv[2], float_format="%.4f")
        sys.exit()
    np.testing.assert_allclose(by_gram_matrices(walks)[0, 1 : TIMED_CALLS + 1], by_statsmodels(walks), atol=1e-8)
    print(f"NumPy's lagged Gram matrices,{best_seconds(lambda: by_gram_matrices(walks), 10)}")
    print(f"a loop of `coint`,{best_seconds(lambda: by_statsmodels(walks), 3) / TIMED_CALLS * series * (series - 1)}")
