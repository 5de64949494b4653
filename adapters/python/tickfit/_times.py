"""The times of results, in the type of the input's, so that the two join."""

import datetime
from typing import Any, Literal, NamedTuple

import numpy as np
import numpy.typing as npt
import pandas as pd

from tickfit import _core
from tickfit._frames import DAY

UNITS: dict[Literal["s", "ms", "us", "ns"], int] = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def are_whole(times: npt.NDArray[np.int64], unit: int) -> npt.NDArray[np.bool_]:
    """Which are multiples of the unit. NumPy divides by a constant several times faster than it takes a remainder."""
    return np.equal(times // unit * unit, times)


class TimeType(NamedTuple):
    """Local times have no zone of their own, and were read in `zone`. With the unit of a day they are dates."""

    local: bool = False
    unit: int = 1  # nanoseconds
    zone: str | datetime.tzinfo = "UTC"

    def _counts(self, times: npt.NDArray[np.int64], dated: npt.NDArray[np.bool_]) -> npt.NDArray[np.int64]:
        """A dated time is a midnight in UTC that stands for that date in any zone."""
        if str(self.zone) == "UTC":
            return times
        counts = times.copy()
        if self.local:
            counts[~dated] = _core.wall_clock(times[~dated], str(self.zone))
        else:
            dates = pd.DatetimeIndex(times[dated].astype("datetime64[ns]"))
            earlier = np.ones(len(dates), bool)
            midnights = dates.tz_localize(self.zone, ambiguous=earlier, nonexistent="shift_forward")
            counts[dated] = midnights.to_numpy("datetime64[ns]").view(np.int64)
        return counts

    def column(self, times: npt.NDArray[np.int64], dated: npt.NDArray[np.bool_]) -> Any:
        """Nothing is rounded: where the input's unit cannot hold the times, a finer one does."""
        counts = self._counts(times, dated)
        if self.unit == DAY and are_whole(counts, DAY).all():
            return (counts // DAY).astype("datetime64[D]").astype(object)
        unit = next(name for name, size in UNITS.items() if size <= self.unit and are_whole(counts, size).all())
        index = pd.DatetimeIndex((counts // UNITS[unit]).view(f"datetime64[{unit}]"))
        return index if self.local else index.tz_localize("UTC").tz_convert(self.zone)
