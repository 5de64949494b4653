"""A setting's flag and its key in a config file come from one descriptor."""

import re
from pathlib import Path

import pytest
from harness import tickfit

WITH_OWN_TABLE = ("pairs", "inspect", "watch", "simulate", "latency")


def flags_of(command: str) -> set[str]:
    return set(re.findall(r"^  (?:-\w,)?--([\w-]+)", tickfit(command, "--help").stdout, re.MULTILINE))


@pytest.mark.parametrize("command", ["run", "replay", "publish", *WITH_OWN_TABLE])
def test_every_flag_is_a_key(command: str, tmp_path: Path) -> None:
    flags = flags_of(command) - {"help", "config", "set"}
    assert flags
    top_level = flags_of("run") | flags_of("replay") | flags_of("publish")
    config = tmp_path / "all.toml"
    config.write_text("".join(f"{flag if flag in top_level else f'{command}.{flag}'} = 'x'\n" for flag in flags))
    tickfit("layouts", "--config", config)  # it refuses unknown keys, and reads no value
