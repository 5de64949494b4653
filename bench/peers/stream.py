"""Time csp, a stream engine in C++, and tickfit on samples in memory.

The job: ten series of 100,000 one-second samples, a sliding hour, and an answer each minute. csp gives the
least-squares slope of each sample on the one before.

Usage: stream.py csp | stream.py tickfit FITS   Prints the best wall seconds. Imports are not timed.
csp needs the environment of csp.yml.
"""

import datetime
import sys
import time
from collections.abc import Callable

import numpy as np

SAMPLES, SERIES, WINDOW, REPEATS = 100_000, 10, 3600, 3
START = datetime.datetime(2026, 1, 1)
TIMES = np.datetime64(START, "ns") + np.arange(SAMPLES) * np.timedelta64(1, "s")
PRICES = 100 + 0.01 * np.random.default_rng(1).standard_normal((SERIES, SAMPLES)).cumsum(1)


def by_csp() -> Callable[[], object]:
    import csp
    from csp import stats

    def slopes() -> None:
        minute = csp.timer(datetime.timedelta(minutes=1))
        for place, prices in enumerate(PRICES):
            now = csp.curve(float, (TIMES, prices))
            before = csp.delay(now, 1)
            covariance = stats.cov(before, csp.sample(before, now), WINDOW, trigger=minute)
            csp.add_graph_output(f"S{place}", covariance / stats.var(before, WINDOW, trigger=minute))

    return lambda: csp.run(slopes, starttime=START, endtime=datetime.timedelta(seconds=SAMPLES))


def by_tickfit(fits: str) -> Callable[[], object]:
    import pandas as pd

    import tickfit

    frame = pd.DataFrame({f"S{place}": prices for place, prices in enumerate(PRICES)}, index=TIMES)
    return lambda: tickfit.replay(frame, fit=fits, step="1s", window="1h", every="1m")


def seconds_of(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


if __name__ == "__main__":
    chosen = by_csp() if sys.argv[1] == "csp" else by_tickfit(sys.argv[2])
    print(min(seconds_of(chosen) for _ in range(REPEATS)))
