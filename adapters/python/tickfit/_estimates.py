"""One estimate, and the ways to get them one at a time."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt
import pandas as pd

from tickfit import _core
from tickfit._errors import DataError, warn
from tickfit._frames import MISSING
from tickfit._settings import keywords

Array: TypeAlias = npt.NDArray[np.float64]
Time: TypeAlias = "int | float | str | datetime.datetime | np.datetime64 | np.number[Any]"
Column: TypeAlias = "Sequence[Any] | npt.NDArray[Any] | pd.Series[Any] | pd.Index[Any]"


class Quantity(NamedTuple):
    """A number, with its standard error and 95% interval where it has them."""

    value: float
    se: float | None
    low: float | None
    high: float | None


@dataclass(slots=True)
class Estimate:
    """One solve of one fit, with the fields of the daemon's message. The times are None for an array."""

    series: str
    fit: str
    seq: int
    time: pd.Timestamp | None
    as_of: pd.Timestamp | None
    status: str
    verdict: str | None
    n: int
    unit: str
    flags: list[str]
    params: dict[str, Quantity]
    curves: dict[str, dict[str, Array]] = field(repr=False, compare=False)
    hedge_ratios: dict[str, float] = field(repr=False)
    hedge_offset: float | None = field(repr=False)
    last: float | list[float] | None = field(repr=False)
    fitted: pd.Timestamp | None = field(repr=False)

    def __getitem__(self, name: str) -> Quantity:
        if name not in self.params:
            raise KeyError(f"no {name} in this {self.verdict or self.status} estimate; it has {', '.join(self.params)}")
        return self.params[name]


def _estimate(raw: "_core.RawEstimate", timed: bool) -> Estimate:
    series, name, seq, time, as_of, status, verdict, n, unit, flags, params, curves = raw[:12]
    rest = (*raw[12:15], pd.Timestamp(raw[15], tz="UTC") if timed else None)
    known, newest = (pd.Timestamp(time, tz="UTC"), pd.Timestamp(as_of, tz="UTC")) if timed else (None, None)
    numbers = {key: Quantity(*parts) for key, parts in params.items()}
    return Estimate(series, name, seq, known, newest, status, verdict or None, n, unit, flags, numbers, curves, *rest)


def _floats(values: npt.ArrayLike) -> Array:
    """What is masked or missing becomes NaN."""
    if isinstance(values, pd.DataFrame | pd.Series | pd.Index):
        return values.to_numpy(np.float64, na_value=np.nan)
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, np.asarray(values, np.float64))
    return np.asarray(values, np.float64)


def _fit(values: npt.ArrayLike, settings: dict[str, Any]) -> tuple["_core.RawEstimate", list[str]]:
    estimates, skipped = _core.fit(_floats(values), keywords(settings))
    if not estimates:
        raise DataError("; ".join(["the values give no sample", *skipped]))
    return estimates[0], skipped


def fit(values: npt.ArrayLike, fit: str = "ou", **settings: Any) -> Estimate:
    """One fit of all the values, which are evenly spaced; for a group, a column for each leg.

    The settings are `dt`, `unit`, `transform`, `bars`, and the fit's options in `set`.
    """
    raw, skipped = _fit(values, {"fit": fit, **settings})
    warn(skipped)
    estimate = _estimate(raw, timed=False)
    estimate.flags.remove("closing")
    return estimate


def density(values: npt.ArrayLike, bandwidth: float | str | None = None) -> tuple[Array, Array]:
    """Evenly spaced levels, and the kernel density of the values at each."""
    raw, skipped = _fit(values, {"fit": "density", "density.bandwidth": bandwidth})
    warn(skipped)
    estimate = _estimate(raw, timed=False)
    if "density" not in estimate.curves:
        raise DataError(f"no density: the status is {estimate.status}")
    return estimate.curves["density"]["x"], estimate.curves["density"]["density"]


def joint_density(values: npt.ArrayLike, bandwidths: tuple[float, float]) -> tuple[Array, Array, Array]:
    """Levels, steps, and the kernel density of (a value, the step to the next), with a row for each level.

    Steps of zero are left out. Each bandwidth is held between 0.73 and 8 spacings of its axis.
    """
    levels, steps, joint, skipped = _core.joint_density(_floats(values), *bandwidths)
    warn(skipped)
    return levels, steps, joint.reshape(len(levels), len(steps))


def _nanoseconds(time: Time) -> int:
    if isinstance(time, int | float | np.number):
        count = int(time) if isinstance(time, int | np.integer) else float(time)
        whole = count * _core.epoch_unit(abs(count))
        return round(whole) if abs(whole) < 2**63 else MISSING
    return pd.Timestamp(time).value


def _all_nanoseconds(times: Column) -> npt.NDArray[np.int64]:
    index = pd.Index(times)
    if index.dtype.kind in "iuf":
        return np.fromiter(map(_nanoseconds, index.tolist()), np.int64, len(index))
    return pd.to_datetime(index, utc=True, format="ISO8601").to_numpy("datetime64[ns]").view(np.int64)


class Engine:
    """Takes ticks as they come, and gives the estimates that the daemon would publish. Any thread may call it.

    The settings are the daemon's for series. `curves` adds densities to each estimate, and `on_alert` is called with
    each alert's message.
    """

    def __init__(
        self, *, curves: bool = False, on_alert: Callable[[dict[str, Any]], object] | None = None, **settings: Any
    ) -> None:
        self._engine = _core.Engine(keywords(settings), curves)
        self._on_alert = on_alert

    def push(self, symbol: str, time: Time, price: float) -> list[Estimate]:
        """Returns the estimates that this tick brings. A time with no zone is UTC; a number counts from 1970."""
        self._engine.push(symbol, _nanoseconds(time), price)
        return self._take()

    def push_many(self, symbols: "str | Column", times: Column, prices: npt.ArrayLike) -> list[Estimate]:
        """The same as pushing each tick in turn. One symbol may stand for all."""
        numbers = _floats(prices)
        if isinstance(symbols, str):
            places, names = np.zeros(numbers.size, np.int64), [symbols]
        else:
            places, labels = pd.factorize(pd.Index(symbols))
            names = [str(label) for label in labels]
        self._engine.push_many(names, places, _all_nanoseconds(times), numbers)
        return self._take()

    def finish(self) -> list[Estimate]:
        """Ends the input with a closing estimate of each series, and warns of any ticks that were skipped."""
        self._engine.finish()
        warn(self.skipped)
        return self._take()

    @property
    def skipped(self) -> list[str]:
        """A line, with a count, for each reason why ticks have not been used."""
        return self._engine.irregular()

    def _take(self) -> list[Estimate]:
        estimates, alerts = self._engine.take()
        if self._on_alert is not None:
            for alert in alerts:
                self._on_alert(alert)
        return [_estimate(raw, timed=True) for raw in estimates]
