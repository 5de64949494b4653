"""The scan of a universe for pairs."""

import logging
from contextlib import ExitStack
from typing import Any, overload

import numpy as np
import pandas as pd

from tickfit import _core
from tickfit._backtest import GivesPandas
from tickfit._errors import warn
from tickfit._libraries import like
from tickfit._settings import keywords
from tickfit._sources import Source, as_list, opened
from tickfit._times import TimeType

_TYPES: dict[str, Any] = {"number": float, "count": np.int64, "text": str}


@overload
def pairs(source: GivesPandas, **settings: Any) -> pd.DataFrame: ...
@overload
def pairs(source: Source = (), **settings: Any) -> Any: ...
def pairs(source: Source = (), **settings: Any) -> Any:
    """The rows that `tickfit pairs` writes as a CSV, for any source that `replay` takes and as its kind of frame.

    The settings are the command's flags, as in `fdr=0.05`, `top="all"` or `walk_forward=250`. In pandas,
    `attrs["summary"]` says what the search comes to, and `attrs["tested"]` and `attrs["passed"]` count the pairs of the
    newest window. The summary is also logged.
    """
    inputs = as_list(source)
    sources = opened(inputs)
    with ExitStack() as stack:
        for each in sources:
            stack.enter_context(each.own_errors())
        found = _core.search_pairs(
            [each.path for each in sources], [each.frame for each in sources], keywords(settings)
        )
    types = [each.time_type() for each in sources]
    time_type = (types[0] if types and all(each == types[0] for each in types) else None) or TimeType()

    def column(kind: str, values: list[Any]) -> Any:
        if kind == "time":
            return time_type.column(np.array(values, np.int64), np.full(len(values), found["by_session"]))
        return pd.Series(values, dtype=_TYPES[kind])

    frame = pd.DataFrame({name: column(kind, values) for name, kind, values in found["columns"]})
    summary = found["table"] + "\n".join(found["conclusions"])
    for line in [*found["description"], summary]:
        logging.getLogger("tickfit").info("%s", line)
    notes = found["description"] + found["notes"]
    frame.attrs.update({"notes": notes, "summary": summary, "tested": found["tested"], "passed": found["passed"]})
    warn(found["notes"])
    return like(inputs, frame)
