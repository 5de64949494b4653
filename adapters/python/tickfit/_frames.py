"""pandas objects as columns that the module can read in place."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from tickfit import _core
from tickfit._errors import DataError

Input: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | pd.Series[Any]"
Source: TypeAlias = "Input | Sequence[Input] | Iterator[Input]"
Values: TypeAlias = "pd.Series[Any] | pd.Index[Any]"

PARQUET_ENDINGS = (".parquet", ".pq")
HEAD_ROWS = 2000
MISSING = np.iinfo(np.int64).min


def _zone_names(times: pd.DatetimeIndex) -> list[str]:
    """The zone that gives daily rows their dates, unless it is UTC or there is none."""
    if times.tz is None or str(times.tz) == "UTC":
        return []
    if name := getattr(times.tz, "key", None) or getattr(times.tz, "zone", None):
        return [name]
    # By the offset furthest east, every midnight of the zone keeps its date.
    first = times[:HEAD_ROWS].dropna()
    return [max(first.strftime("%z"), key=int)] if len(first) else []


def _column(values: Values) -> "_core.Column":
    if isinstance(values.dtype, pd.PeriodDtype):
        values = pd.PeriodIndex(values).to_timestamp()
    kind = values.dtype.kind
    if kind == "f":
        return _core.Kind.numbers, values.to_numpy(np.float64, na_value=np.nan), 1, []
    if kind in "iu":
        whole = values.to_numpy(np.int64, na_value=MISSING) if values.hasnans else values.to_numpy(np.int64)
        return _core.Kind.integers, whole, 1, []
    if kind == "M":
        times = pd.DatetimeIndex(values)
        held = _core.Kind.local_times if times.tz is None else _core.Kind.utc_times
        counts = times.to_numpy(f"datetime64[{times.unit}]").view(np.int64)
        return held, counts, pd.Timedelta(1, times.unit).value, _zone_names(times)
    try:
        codes, labels = pd.factorize(values)
    except TypeError:  # cells such as lists
        codes, labels = pd.factorize(values.map(str))
    return _core.Kind.labels, codes, 1, [str(label) for label in labels]


def _frame(table: "pd.DataFrame | pd.Series[Any]") -> _core.Frame:
    """The index comes first, as in a CSV, unless it only numbers the rows."""
    if isinstance(table, pd.Series):
        table = table.to_frame("price" if table.name is None or _core.is_field_name(str(table.name)) else table.name)
    levels = [table.index.get_level_values(place) for place in range(table.index.nlevels)]
    levels = [level for level in levels if level.name is not None or level.dtype.kind not in "iu"]
    names = [str(level.name or ("time" if level.dtype.kind == "M" else "")) for level in levels]
    tickers = []
    if table.columns.nlevels == 2:  # a field and a symbol, in either order
        fields, symbols = ([str(each) for each in table.columns.get_level_values(place)] for place in (0, 1))
        if sum(map(_core.is_field_name, symbols)) > sum(map(_core.is_field_name, fields)):
            fields, symbols = symbols, fields
        tickers = [""] * len(levels) + symbols
        names += fields
    else:
        names += [str(name) for name in table.columns]

    def column(place: int, rows: int) -> "_core.Column":
        return _column(levels[place][:rows] if place < len(levels) else table.iloc[:rows, place - len(levels)])

    return _core.Frame(names, tickers, len(table), column)


def as_list(source: Source) -> list[Input]:
    inputs: list[Any] = list(source) if isinstance(source, list | tuple | Iterator) else [source]
    for each in inputs:
        if not isinstance(each, str | os.PathLike | pd.DataFrame | pd.Series):
            kind = type(each).__name__
            raise TypeError(f"expected a path, a pandas DataFrame or Series, or a list of them, not {kind}")
    return inputs


def opened(source: Source) -> tuple[list[bytes], list[_core.Frame | None]]:
    """A path or a name for each input, and its frame unless the module is to read the file."""
    inputs = as_list(source)
    paths: list[bytes] = []
    frames: list[_core.Frame | None] = []
    for place, each in enumerate(inputs, 1):
        if isinstance(each, pd.DataFrame | pd.Series):
            paths.append(b"frame" if len(inputs) == 1 else b"frame%d" % place)
            frames.append(_frame(each))
        else:
            paths.append(os.fsencode(each))
            frames.append(_frame(_read_parquet(each)) if os.fspath(each).lower().endswith(PARQUET_ENDINGS) else None)
    return paths, frames


def _read_parquet(path: "str | os.PathLike[str]") -> pd.DataFrame:
    try:
        return pd.read_parquet(os.path.abspath(path))
    except (OSError, ValueError) as error:
        raise DataError(f"{os.fspath(path)}: {getattr(error, 'strerror', None) or error}") from error
