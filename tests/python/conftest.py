import numpy as np
import pandas as pd
import pytest


def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.filterwarnings("error::tickfit.DataWarning"), append=False)


@pytest.fixture(scope="session")
def ticks():
    """Three reverting symbols, each with a tick every half second or so, in a long table."""
    rng = np.random.default_rng(1)
    count = 8000
    tables = [
        pd.DataFrame(
            {
                "time": pd.Timestamp("2026-03-02 14:30") + pd.to_timedelta(rng.integers(1, 1000, count).cumsum(), "ms"),
                "symbol": symbol,
                "price": (100 + pd.Series(rng.standard_normal(count)).ewm(halflife=40).mean()).round(4),
            }
        )
        for symbol in ("AAA", "BBB", "CCC")
    ]
    return pd.concat(tables).sort_values("time", kind="stable", ignore_index=True)


@pytest.fixture(scope="session")
def ticks_csv(ticks, tmp_path_factory):
    path = tmp_path_factory.mktemp("ticks") / "ticks.csv"
    ticks.to_csv(path, index=False)
    return path
