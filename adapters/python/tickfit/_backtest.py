"""Backtests, in this process or on a Dask cluster."""

import logging
import operator
import os
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar, overload

import pandas as pd

from tickfit import _core, _tables
from tickfit._errors import UsageError, warn
from tickfit._libraries import like
from tickfit._settings import keywords
from tickfit._sources import Input, Source, as_list, library_of, opened

if TYPE_CHECKING:
    from distributed import Client

Table = TypeVar("Table")
GivesPandas: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | pd.Series[Any]"


@dataclass(frozen=True, eq=False)
class Backtest(Generic[Table]):
    """All that a backtest gives: the tables of the command's --output, --scores and --alert-log."""

    estimates: Table
    scores: Table
    alerts: Table


def _run_task(inputs: list[Input], settings: dict[str, Any], scored: bool, place: int, count: int) -> "_core.Part":
    sources = opened(inputs)
    paths, frames = [each.path for each in sources], [each.frame for each in sources]
    with ExitStack() as stack:
        for each in sources:
            stack.enter_context(each.own_errors())
        part = _core.run_task(paths, frames, keywords(settings), scored, place, count)
    types = [each.time_type() for each in sources]
    part["time_type"] = types[0] if types and all(each == types[0] for each in types) else None
    return part


def _absolute(value: Any) -> Any:
    return os.path.abspath(value) if isinstance(value, str | os.PathLike) else value


def _run_on(client: "Client", given: list[Input], settings: dict[str, Any], scored: bool) -> "list[_core.Part]":
    """A task for each thread of the cluster. Each is a pure function, so Dask may run it again elsewhere."""
    cluster: Any = client  # its methods have no annotations
    inputs = [_absolute(each) for each in given]
    if any(library_of(each) == "duckdb" or hasattr(each, "read_next_batch") for each in inputs):
        raise UsageError("a relation or a stream cannot be sent to a cluster; save it as Parquet, and give the path")
    if settings.get("report") is not None:
        raise UsageError("a cluster cannot write a report; leave out the client")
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


def _run(inputs: list[Input], settings: dict[str, Any], scored: bool, client: "Client | None") -> "list[_core.Part]":
    parts = [_run_task(inputs, settings, scored, 0, 1)] if client is None else _run_on(client, inputs, settings, scored)
    for line in parts[0]["description"]:
        logging.getLogger("tickfit").info("%s", line)
    return parts


def _notes(parts: "list[_core.Part]") -> list[str]:
    return list(dict.fromkeys(line for part in parts for line in part["notes"]))


def _estimates(parts: "list[_core.Part]") -> pd.DataFrame:
    frame = _tables.estimates(parts)
    frame.attrs["notes"] = parts[0]["description"] + _notes(parts)
    return frame


@overload
def replay(source: GivesPandas, *, client: "Client | None" = None, **settings: Any) -> pd.DataFrame: ...
@overload
def replay(source: Source = (), *, client: "Client | None" = None, **settings: Any) -> Any: ...
def replay(source: Source = (), *, client: "Client | None" = None, **settings: Any) -> Any:
    """The estimates that `tickfit replay` writes as a CSV, for frames, Arrow streams, files or a journal.

    They come as the source's kind of frame (pandas, Polars, pyarrow or DuckDB), with times of the source's type.
    The settings are the command's flags, as in `window="1h"`, and `config`. With a Dask `client`, its cluster does
    the work. Skipped rows and ticks raise a DataWarning; in pandas, `attrs["notes"]` also says how the input was read.
    """
    inputs = as_list(source)
    parts = _run(inputs, settings, False, client)
    warn(_notes(parts))
    return like(inputs, _estimates(parts))


@overload
def backtest(source: GivesPandas, *, client: "Client | None" = None, **settings: Any) -> Backtest[pd.DataFrame]: ...
@overload
def backtest(source: Source = (), *, client: "Client | None" = None, **settings: Any) -> Backtest[Any]: ...
def backtest(source: Source = (), *, client: "Client | None" = None, **settings: Any) -> Backtest[Any]:
    """As `replay`, with the alerts, and each setting's scores out of sample."""
    inputs = as_list(source)
    parts = _run(inputs, settings, True, client)
    warn(_notes(parts))
    tables = _estimates(parts), _tables.scores(parts), _tables.alerts(parts)
    return Backtest(*(like(inputs, table) for table in tables))
