"""pandas objects as columns that the module can read in place."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from tickfit import _core

Values: TypeAlias = "pd.Series[Any] | pd.Index[Any]"

HEAD_ROWS = 2000
MISSING = np.iinfo(np.int64).min
DAY = pd.Timedelta(days=1).value


def _zone_names(times: pd.DatetimeIndex) -> list[str]:
    """The zone that gives daily rows their dates, unless it is UTC or there is none."""
    if times.tz is None or str(times.tz) == "UTC":
        return []
    if name := getattr(times.tz, "key", None) or getattr(times.tz, "zone", None):
        return [name]
    # By the offset furthest east, every midnight of the zone keeps its date.
    first = times[:HEAD_ROWS].dropna()
    return [max(first.strftime("%z"), key=int)] if len(first) else []


def _labels(values: Values) -> "_core.Column":
    labels: Any
    try:
        codes, labels = pd.factorize(values)
    except (TypeError, NotImplementedError):  # cells such as lists
        codes, labels = pd.factorize(np.array([str(each) for each in values], object))
    # A datetime is a date too, by its class.
    if pd.api.types.infer_dtype(labels) == "date" and not any(hasattr(each, "hour") for each in labels):
        days = np.array([*labels, None], "datetime64[D]").view(np.int64)
        return _core.Kind.local_times, days[codes], DAY, []
    return _core.Kind.labels, codes, 1, [str(label) for label in labels]


def _column(values: Values) -> "_core.Column":
    if isinstance(values.dtype, pd.PeriodDtype):
        values = pd.PeriodIndex(values).to_timestamp()
    kind = values.dtype.kind
    if kind == "f":
        return _core.Kind.numbers, values.to_numpy(np.float64, na_value=np.nan), 1, []
    if kind in "iu":
        whole = values.to_numpy(np.int64, na_value=MISSING) if values.hasnans else values.to_numpy(np.int64)
        return _core.Kind.integers, whole, 1, []
    if kind == "M" and not str(values.dtype).startswith(("date32", "date64")):
        times = pd.DatetimeIndex(values)
        held = _core.Kind.local_times if times.tz is None else _core.Kind.utc_times
        counts = times.to_numpy(f"datetime64[{times.unit}]").view(np.int64)
        return held, counts, pd.Timedelta(1, times.unit).value, _zone_names(times)
    if kind == "m":
        clocks = pd.TimedeltaIndex(values)
        return _core.Kind.clocks, clocks.to_numpy().view(np.int64), pd.Timedelta(1, clocks.unit).value, []
    return _labels(values)


class PandasTable:
    """The index comes first, as in a CSV, unless it only numbers the rows."""

    def __init__(self, table: "pd.DataFrame | pd.Series[Any]") -> None:
        if isinstance(table, pd.Series):
            is_symbol = table.name is not None and not _core.is_field_name(str(table.name))
            table = table.to_frame(table.name if is_symbol else "price")
        self._table = table
        levels = [table.index[:0].get_level_values(place) for place in range(table.index.nlevels)]
        self._levels = {
            place: str(level.name or ("time" if level.dtype.kind == "M" else ""))
            for place, level in enumerate(levels)
            if level.name is not None or level.dtype.kind not in "iu"
        }

    def values(self, place: int, first: int, rows: int) -> Values:
        if place < len(self._levels):
            return self._table.index[first : first + rows].get_level_values(list(self._levels)[place])
        return self._table.iloc[first : first + rows, place - len(self._levels)]

    def frame(self) -> _core.Frame:
        columns = self._table.columns
        names, tickers = [str(name) for name in columns], []
        if columns.nlevels == 2:  # a field and a symbol, in either order
            names, symbols = ([str(each) for each in columns.get_level_values(place)] for place in (0, 1))
            tickers = [""] * len(self._levels) + symbols
        return _core.frame_of_columns(
            [*self._levels.values(), *names], tickers, len(self._table), lambda *part: _column(self.values(*part))
        )
