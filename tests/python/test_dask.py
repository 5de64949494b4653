import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import tickfit

SPREAD = {"spreads": {"AC": {"legs": ["AAA", "CCC"], "weights": "estimated", "hedge_window": 300}}}


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=2, **local) as cluster, Client(cluster) as made:
        yield made


def assert_equal(found, wanted):
    assert len(wanted) > 0
    pd.testing.assert_frame_equal(found, wanted, check_exact=True)
    assert found.attrs == wanted.attrs


@pytest.mark.parametrize("windows", [None, [300, 400, 500], [300, 400, 500, 600, 700]])
def test_symbols_spreads_and_sweeps_give_the_local_table(client, ticks_csv, windows):
    settings = {"config": SPREAD, "group": {"G": ["BBB", "CCC"]}, "sweep": windows and {"window": windows}}
    assert_equal(tickfit.replay(ticks_csv, client=client, **settings), tickfit.replay(ticks_csv, **settings))


def test_defaults_come_from_the_whole_input(client, ticks):
    slow = ticks[ticks.symbol == "CCC"].set_index("time").resample("5s").last().reset_index()
    mixed = pd.concat([ticks[ticks.symbol != "CCC"], slow]).sort_values("time", kind="stable")
    assert "--step 5s" in tickfit.replay(slow).attrs["notes"][1]
    assert_equal(tickfit.replay(mixed, client=client), tickfit.replay(mixed))


def test_scores_and_alerts_are_the_local_ones(client, ticks):
    settings = {"config": SPREAD, "sweep": {"window": [300, 900]}, "alert": "wide: |ou.z| > 2 until 1"}
    found, wanted = tickfit.backtest(ticks, client=client, **settings), tickfit.backtest(ticks, **settings)
    for table in ("estimates", "scores", "alerts"):
        assert_equal(getattr(found, table), getattr(wanted, table))


def test_errors_and_warnings_reach_the_client(client, ticks):
    with pytest.raises(tickfit.UsageError, match="--window 10"):
        tickfit.replay(ticks, window=10, client=client)
    with pytest.warns(tickfit.DataWarning, match="^24 [^\n]*$"):
        tickfit.replay(ticks.assign(price=ticks.price.where(ticks.index % 1000 > 0)), client=client)


def stall_after_the_next_task(marker):
    """Runs in a worker. Its next task does its work, says so, and waits to be killed before it can hand that in."""
    run_task = tickfit._core.run_task

    def stalled(*args):
        run_task(*args)
        marker.touch()
        time.sleep(120)

    tickfit._core.run_task = stalled


def test_a_worker_killed_midway_changes_nothing(client, ticks, tmp_path):
    settings = {"config": SPREAD, "sweep": {"window": [300, 900]}}
    victim, pid = next(iter(client.run(os.getpid).items()))
    client.run(stall_after_the_next_task, tmp_path / "working", workers=[victim])
    with ThreadPoolExecutor() as pool:
        found = pool.submit(tickfit.replay, ticks, client=client, **settings)
        while not (tmp_path / "working").exists():
            assert not found.done()
            time.sleep(0.01)
        os.kill(pid, signal.SIGKILL)
        assert_equal(found.result(), tickfit.replay(ticks, **settings))
    assert victim not in client.nthreads()
