"""Backtests, in this process or on a Dask cluster."""

import logging
import operator
import os
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from tickfit import _core, _tables
from tickfit._errors import UsageError, warn
from tickfit._frames import Source, as_list, opened
from tickfit._settings import keywords

if TYPE_CHECKING:
    from distributed import Client


@dataclass(frozen=True, eq=False)
class Backtest:
    """All that a backtest gives: the tables of the command's --output, --scores and --alert-log."""

    estimates: pd.DataFrame
    scores: pd.DataFrame
    alerts: pd.DataFrame


def _run_task(source: Source, settings: dict[str, Any], scored: bool, place: int, count: int) -> "_core.Part":
    return _core.run_task(*opened(source), keywords(settings), scored, place, count)


def _absolute(value: Any) -> Any:
    return os.path.abspath(value) if isinstance(value, str | os.PathLike) else value


def _run_on(client: "Client", source: Source, settings: dict[str, Any], scored: bool) -> "list[_core.Part]":
    """A task for each thread of the cluster. Each is a pure function, so Dask may run it again elsewhere."""
    cluster: Any = client  # its methods have no annotations
    inputs = [_absolute(each) for each in as_list(source)]
    if any(isinstance(each, str) and each == os.path.abspath("-") for each in inputs):
        raise UsageError("a cluster cannot read standard input")
    settings = {"threads": None if scored else 1, **settings, "config": _absolute(settings.get("config"))}
    actions = settings.get("actions")
    settings["actions"] = list(map(_absolute, actions)) if isinstance(actions, list | tuple) else _absolute(actions)
    workers = [[worker] for worker, threads in cluster.nthreads().items() for _ in range(threads)]
    if not workers:
        raise UsageError("the cluster has no worker yet; call client.wait_for_workers first")
    # Sent as a task, frames outlive the loss of a worker; scattered, they would not.
    job = cluster.submit(partial(partial, _run_task, inputs, settings, scored), pure=False)
    # Left to itself, the scheduler would queue the tasks beside the job.
    tasks = [
        cluster.submit(operator.call, job, place, len(workers), pure=False, workers=worker, allow_other_workers=True)
        for place, worker in enumerate(workers)
    ]
    parts: list[_core.Part] = cluster.gather(tasks)
    return parts


def _run(source: Source, settings: dict[str, Any], scored: bool, client: "Client | None") -> "list[_core.Part]":
    parts = [_run_task(source, settings, scored, 0, 1)] if client is None else _run_on(client, source, settings, scored)
    for line in parts[0]["description"]:
        logging.getLogger("tickfit").info("%s", line)
    return parts


def _notes(parts: "list[_core.Part]") -> list[str]:
    return list(dict.fromkeys(line for part in parts for line in part["notes"]))


def _estimates(parts: "list[_core.Part]") -> pd.DataFrame:
    frame = _tables.estimates(parts)
    frame.attrs["notes"] = parts[0]["description"] + _notes(parts)
    return frame


def replay(source: Source = (), *, client: "Client | None" = None, **settings: Any) -> pd.DataFrame:
    """The estimates that `tickfit replay` writes as a CSV, for frames, files, Parquet files or a journal.

    The settings are the command's flags, as in `window="1h"`, and `config`. With a Dask `client`, its cluster does
    the work. Skipped rows and ticks raise a DataWarning; `attrs["notes"]` also says how the input was read.
    """
    parts = _run(source, settings, False, client)
    warn(_notes(parts))
    return _estimates(parts)


def backtest(source: Source = (), *, client: "Client | None" = None, **settings: Any) -> Backtest:
    """As `replay`, with the alerts, and each setting's scores out of sample."""
    parts = _run(source, settings, True, client)
    warn(_notes(parts))
    return Backtest(_estimates(parts), _tables.scores(parts), _tables.alerts(parts))
