"""A call's inputs, opened for the module."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import pandas as pd

from tickfit import _core, _files
from tickfit._errors import DataError, UsageError
from tickfit._frames import PandasTable
from tickfit._times import TimeType


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Input: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | pd.Series[Any] | ArrowStream"
Source: TypeAlias = "Input | Sequence[Input] | Iterator[Input]"


def library_of(value: object) -> str:
    """The package that made the value, or the class that it derives from."""
    packages = (each.__module__.partition(".")[0].lstrip("_") for each in type(value).__mro__)
    return next((name for name in packages if name in ("polars", "pyarrow", "duckdb")), "pandas")


def _is_lazy(value: object) -> bool:
    return library_of(value) == "polars" and hasattr(value, "collect")


def _is_input(value: object) -> bool:
    is_known = isinstance(value, str | os.PathLike | pd.DataFrame | pd.Series)
    return is_known or hasattr(value, "__arrow_c_stream__") or _is_lazy(value)


def as_list(source: Source) -> list[Input]:
    several = isinstance(source, list | tuple | Iterator) and not _is_input(source)
    given: Any = source
    inputs: list[Any] = list(given) if several else [given]
    for each in inputs:
        if not _is_input(each):
            kind = type(each).__name__
            raise TypeError(f"expected a path, a data frame, an Arrow stream or a list of them, not {kind}")
    return inputs


class Opened:
    """One input: its path or a name, and its frame unless the module is to read the file."""

    def __init__(self, given: Any, name: str, inputs: int) -> None:
        self._inputs = inputs  # how many are open together
        is_path = isinstance(given, str | os.PathLike)
        self.path = os.fsencode(given if is_path else name)
        self.frame: _core.Frame | None = None
        self._table: PandasTable | None = None
        self._failures: list[BaseException] = []
        if is_path:
            self._open_file(Path(given))
        elif isinstance(given, pd.DataFrame | pd.Series):
            self._open_table(given)
        elif _is_lazy(given):
            batches = given.collect_batches() if hasattr(given, "collect_batches") else None
            self._open_stream(batches if hasattr(batches, "__arrow_c_stream__") else given.collect())
        else:
            self._open_stream(given)

    def time_type(self) -> TimeType | None:
        """Call it once the module has opened the frame."""
        found = self.frame.time_type() if self.frame is not None else None
        if found is None:
            return None
        place, local, unit, zone = found
        if local or self._table is None:
            return TimeType(local, unit, zone)
        # pandas has kinds of zone that no name stands for.
        return TimeType(local, unit, pd.DatetimeIndex(self._table.values(place, 0, 1)).tz or zone)

    @contextmanager
    def own_errors(self) -> Iterator[None]:
        """An exception cannot pass through an Arrow stream, so the one that ended it is raised again here."""
        try:
            yield
        except DataError:
            if not self._failures:
                raise
            with self._named_errors():
                raise self._failures.pop() from None

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each reader has its own kinds.
            cause = f"reading it takes another package: {error}" if isinstance(error, ImportError) else error
            raise DataError(f"{os.fsdecode(self.path)}: {cause}") from error

    def _open_table(self, table: "pd.DataFrame | pd.Series[Any]") -> None:
        self._table = PandasTable(table)
        self.frame = self._table.frame()

    def _open_stream(self, stream: Any) -> None:
        with self.own_errors():
            self.frame = _core.frame_of_stream(stream.__arrow_c_stream__(), self.path, self._inputs)

    def _open_file(self, path: Path) -> None:
        held = _files.format_of(path)
        if held is None:
            return
        with self._named_errors():
            if held == "workbook":
                self._open_table(_files.read_workbook(path))
                return
            import pyarrow

            schema, batches = _files.batches_of(path, self._inputs)
        self._open_stream(pyarrow.RecordBatchReader.from_batches(schema, _watched(batches, self._failures)))


def _watched(batches: Iterator[Any], failures: list[BaseException]) -> Iterator[Any]:
    try:
        yield from batches
    except (Exception, KeyboardInterrupt) as error:
        failures.append(error)
        raise


def opened(inputs: list[Input]) -> list[Opened]:
    names = ["frame"] if len(inputs) == 1 else [f"frame{place + 1}" for place in range(len(inputs))]
    if sum(library_of(each) == "duckdb" for each in inputs) > 1:
        # A connection ends one stream when it starts another.
        raise UsageError("only one DuckDB relation can be read at once; join them with union and order")
    return [Opened(each, name, len(inputs)) for each, name in zip(inputs, names, strict=True)]
