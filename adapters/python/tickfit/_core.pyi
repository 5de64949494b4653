"""The compiled module. It is private: the package's other files make it fit for use."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, TypeAlias, TypedDict

import numpy as np
import numpy.typing as npt

from tickfit._times import TimeType

_Floats: TypeAlias = npt.NDArray[np.float64]
_Integers: TypeAlias = npt.NDArray[np.int64]
Tags: TypeAlias = list[tuple[str, str]]
# The fields of tickfit.Estimate, with times in nanoseconds.
RawEstimate: TypeAlias = tuple[
    str, str, int, int, int, str, str, int, str, list[str],
    dict[str, tuple[float, float | None, float | None, float | None]],
    dict[str, dict[str, _Floats]], dict[str, float], float | None, float | list[float] | None, int,
]  # fmt: skip

class Table(TypedDict):
    """One variant's results, as row_arrays.hpp lays them out."""

    variant: int
    cells: list[npt.NDArray[Any]]  # by column
    labels: list[str]
    positions: _Integers
    by_session: npt.NDArray[np.uint8]
    alerts: list[tuple[int, dict[str, object]]]
    records: dict[str, bytes]

class Part(TypedDict):
    columns: list[tuple[str, Literal["text", "time", "count", "number"]]]
    daily: bool
    time_type: TimeType | None  # the package adds this
    tags: list[Tags]
    tables: list[Table]
    description: list[str]
    notes: list[str]

class PairSearch(TypedDict):
    columns: list[tuple[str, Literal["text", "time", "count", "number"], list[Any]]]
    by_session: bool
    tested: int
    passed: int
    table: str
    conclusions: list[str]
    description: list[str]
    notes: list[str]

version: str

class Keywords:
    def __init__(
        self, entries: list[tuple[str, list[str]]], config_path: bytes, config_text: str | None, /
    ) -> None: ...

class Kind:
    numbers: ClassVar[Kind]
    integers: ClassVar[Kind]
    local_times: ClassVar[Kind]
    utc_times: ClassVar[Kind]
    clocks: ClassVar[Kind]
    labels: ClassVar[Kind]

# The kind, the array, the nanoseconds in a count of time, and the labels.
Column: TypeAlias = tuple[Kind, npt.NDArray[Any], int, list[str]]

class Frame:
    # The column's place, whether its times are local, the nanoseconds in its unit, and its zone.
    def time_type(self) -> tuple[int, bool, int, str] | None: ...

class Engine:
    def __init__(self, settings: Keywords, curves: bool, /) -> None: ...
    def push(self, symbol: str, time: int, price: float, /) -> None: ...
    def push_many(self, names: list[str], places: _Integers, times: _Integers, prices: _Floats, /) -> None: ...
    def finish(self) -> None: ...
    def take(self) -> tuple[list[RawEstimate], list[dict[str, object]]]: ...
    def irregular(self) -> list[str]: ...

def epoch_unit(size: float, /) -> int: ...
def frame_of_columns(
    names: list[str], tickers: list[str], rows: int, column: Callable[[int, int, int], Column], /
) -> Frame: ...
def frame_of_stream(capsule: object, path: bytes, inputs: int, /) -> Frame: ...
def rows_per_part(columns: int, inputs: int, /) -> int: ...
def wall_clock(times: _Integers, zone: str, /) -> _Integers: ...
def is_field_name(name: str, /) -> bool: ...
def fit(prices: _Floats, settings: Keywords, /) -> tuple[list[RawEstimate], list[str]]: ...
def joint_density(values: _Floats, level: float, step: float, /) -> tuple[_Floats, _Floats, _Floats, list[str]]: ...
def run_task(
    paths: list[bytes], frames: list[Frame | None], settings: Keywords, scored: bool, place: int, count: int, /
) -> Part: ...
def search_pairs(paths: list[bytes], frames: list[Frame | None], settings: Keywords, /) -> PairSearch: ...
def scores_csv(tags: list[Tags], records: Sequence[dict[str, bytes]], /) -> str: ...
