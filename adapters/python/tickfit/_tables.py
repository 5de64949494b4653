"""The parts of a backtest, joined into data frames in one order: by sweep setting, then as the input brought them."""

import io
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from tickfit import _core
from tickfit._frames import DAY
from tickfit._times import TimeType, are_whole

ALERT_COLUMNS = ["series", "time", "kind", "state", "direction", "value", "text", "reason"]


def _tables(parts: "list[_core.Part]") -> "list[_core.Table]":
    return [table for part in parts for table in part["tables"]]


def _tag_columns(tags: "list[_core.Tags]", variants: npt.NDArray[np.int64]) -> dict[str, Any]:
    return {
        f"sweep_{key}": pd.Series([each[place][1] for each in tags]).array.take(variants)
        for place, (key, _) in enumerate(tags[0])
    }


def _joined(arrays: list[npt.NDArray[Any]]) -> npt.NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _times(part: "_core.Part", times: npt.NDArray[np.int64], by_session: "npt.NDArray[np.bool_] | bool" = False) -> Any:
    """A session's `as_of` stands for a date, and so does any midnight that comes of daily rows."""
    dated = are_whole(times, DAY) & (by_session | part["daily"])
    return (part["time_type"] or TimeType()).column(times, dated)


def estimates(parts: "list[_core.Part]") -> pd.DataFrame:
    columns, tables = parts[0]["columns"], _tables(parts)
    lengths = [len(table["positions"]) for table in tables]
    variants = np.repeat([table["variant"] for table in tables], lengths)
    positions = _joined([table["positions"] for table in tables])
    order = np.lexsort((positions, variants)) if len(parts) > 1 else slice(None)

    labels = pd.Series([label for table in tables for label in table["labels"]], dtype=str).array
    first_labels = np.repeat(np.cumsum([0, *(len(table["labels"]) for table in tables[:-1])]), lengths)[order]

    by_session = _joined([table["by_session"] for table in tables])[order].astype(bool)

    cells: dict[str, Any] = {"series": None, **_tag_columns(parts[0]["tags"], variants[order])}
    for place, (name, kind) in enumerate(columns):
        values = _joined([table["cells"][place] for table in tables])[order]
        if kind == "text":
            cells[name] = labels.take(values + first_labels if len(tables) > 1 else values)
        elif kind == "time":
            cells[name] = _times(parts[0], values, by_session if name in ("as_of", "fitted") else False)
        elif kind == "count" and (values < 0).any():
            cells[name] = np.where(values < 0, np.nan, values)
        else:
            cells[name] = values
    return pd.DataFrame(cells, copy=False)


def alerts(parts: "list[_core.Part]") -> pd.DataFrame:
    found = [(table["variant"], *alert) for table in _tables(parts) for alert in table["alerts"]]
    found.sort(key=lambda alert: alert[:2])
    frame = pd.DataFrame([members for _, _, members in found], columns=ALERT_COLUMNS)
    times = pd.to_datetime(frame["time"], format="ISO8601", utc=True).to_numpy("datetime64[ns]")
    frame["time"] = _times(parts[0], times.view(np.int64))
    frame["value"] = frame["value"].astype(float)
    tags = _tag_columns(parts[0]["tags"], np.array([variant for variant, _, _ in found], np.int64))
    return frame.assign(**tags)[["series", *tags, *ALERT_COLUMNS[1:]]]


def scores(parts: "list[_core.Part]") -> pd.DataFrame:
    tags = parts[0]["tags"]
    records: list[dict[str, bytes]] = [{} for _ in tags]
    for table in _tables(parts):
        records[table["variant"]] |= table["records"]
    # The CSV guards text that a spreadsheet would take for a formula.
    as_written = {f"sweep_{key}": lambda text: text.removeprefix("'") for key, _ in tags[0]}
    text = io.StringIO(_core.scores_csv(tags, records))
    return pd.read_csv(text, converters=as_written, float_precision="round_trip")
