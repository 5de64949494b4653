"""Results as the kind of frame that the caller gave. Each library is imported only for its own callers."""

import uuid
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from tickfit._sources import Input, library_of

TIMES = ("time", "as_of", "fitted", "until")


def _polars_series(name: str, values: "pd.Series[Any]") -> Any:
    """Polars' own conversion would need pyarrow."""
    import polars

    if name in TIMES and values.dtype.kind == "O":
        return polars.Series(name, values.to_numpy().astype("datetime64[D]"))
    if values.dtype.kind == "M":
        times = pd.DatetimeIndex(values)
        series = polars.Series(name, times.to_numpy(f"datetime64[{'ms' if times.unit == 's' else times.unit}]"))
        return series if times.tz is None else series.dt.replace_time_zone("UTC").dt.convert_time_zone(str(times.tz))
    if values.dtype.kind in "biuf":
        return polars.Series(name, values.to_numpy(), nan_to_null=True)
    codes, labels = pd.factorize(values)
    texts = polars.Series(name, [*map(str, labels), None], polars.String)
    return texts.gather(np.where(codes < 0, len(labels), codes))


def _duckdb_relation(tickfit_result: pd.DataFrame, given: Any) -> Any:
    """Relations join only within a connection, and a query of the input is the one way to reach the input's.

    DuckDB finds the frame by the name of this variable. Such a query makes a view of the input, which is dropped again.
    """
    import duckdb

    view = f"tickfit_{uuid.uuid4().hex}"
    try:
        return given.query(view, "from tickfit_result")
    except duckdb.Error:  # A read-only database takes no view.
        return duckdb.from_df(tickfit_result)
    finally:
        with suppress(duckdb.Error):
            given.query(view, f"drop view {view}")


def like(inputs: list[Input], table: pd.DataFrame) -> Any:
    """The first input that is no path decides. Paths alone, and streams of other libraries, give pandas."""
    given = next((each for each in inputs if not isinstance(each, str) and not hasattr(each, "__fspath__")), None)
    library = library_of(given)
    if library == "polars":
        import polars

        return polars.DataFrame([_polars_series(str(name), values) for name, values in table.items()])
    if library == "pandas":
        return table
    # Other libraries cannot tell that an empty column of objects is text.
    table = table.astype({name: "string" for name in table if name not in TIMES and table[name].dtype.kind == "O"})
    if library == "pyarrow":
        import pyarrow

        # pyarrow joins a string only to a string of the same width.
        columns = {name: pyarrow.array(values, from_pandas=True) for name, values in table.items()}
        wide = pyarrow.large_string()
        return pyarrow.table(
            {name: each.cast("string") if each.type == wide else each for name, each in columns.items()}
        )
    return _duckdb_relation(table, given)
