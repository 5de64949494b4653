"""Keyword arguments as the text of flags. The command's own code checks them."""

import datetime
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from tickfit import _core


def _text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, datetime.timedelta | np.timedelta64):
        nanoseconds = pd.Timedelta(value).value
        return f"{nanoseconds}ns" if nanoseconds % 10**9 else f"{nanoseconds // 10**9}s"
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def _items(value: object) -> list[str]:
    """A mapping gives the NAME=A,B of --set, --spread, --group and --sweep."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [_text(value)]
    if isinstance(value, Mapping):
        return [f"{key}={','.join(_items(each))}" for key, each in value.items()]
    return [_text(each) for each in value]


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(_assignments(value)) + "}"
    if isinstance(value, str) or not isinstance(value, Iterable):
        return json.dumps(_text(value), ensure_ascii=False)
    return "[" + ", ".join(map(_toml, value)) + "]"


def _assignments(table: Mapping[object, object]) -> list[str]:
    return [f"{_toml(str(key))} = {_toml(value)}" for key, value in table.items() if value is not None]


def keywords(settings: Mapping[str, Any]) -> _core.Keywords:
    entries = [
        ("set", _items({key: value})) if "." in key else (key.removesuffix("_"), _items(value))
        for key, value in settings.items()
        if key != "config" and value is not None and not (isinstance(value, Mapping) and not value)
    ]
    config = settings.get("config")
    if isinstance(config, Mapping):
        return _core.Keywords(entries, b"config", "\n".join(_assignments(config)))
    return _core.Keywords(entries, b"" if config is None else os.fsencode(config), None)
