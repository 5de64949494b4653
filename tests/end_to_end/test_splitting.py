"""Two daemons behind ZeroMQ's own proxy, against one."""

import json
import subprocess
import sys
import zlib

import pytest
from harness import ROOT, free_endpoint, tickfit

SYMBOLS = [f"SIM{number}" for number in range(1, 7)]
TICKS_EACH = 1500


@pytest.fixture
def proxy():
    ends = free_endpoint(), free_endpoint()
    with subprocess.Popen([sys.executable, ROOT / "examples/proxy.py", *ends]) as process:
        yield ends
        process.kill()


def in_partitions(*numbers):
    return [symbol for symbol in SYMBOLS if zlib.crc32(symbol.encode()) % 3 in numbers]


@pytest.mark.parametrize(
    ("wire", "flag", "shares", "first"),
    [
        (["--wire", "json"], "--symbols", ["SIM1,SIM4", "SIM2,SIM3,SIM5,SIM6"], ["SIM1", "SIM4"]),
        (["--partition-count", 3], "--partitions", ["0,2", "1"], in_partitions(0, 2)),
    ],
)
def test_two_daemons_give_the_bytes_of_one(bus, proxy, tmp_path, wire, flag, shares, first):
    path = tmp_path / "legs.csv"
    drift = ",".join(str(-0.05 * (row == column)) for row in range(6) for column in range(6))
    tickfit("simulate", "linear", f"--drift={drift}", "--ticks", TICKS_EACH, "-o", path)
    ticks_in, ticks_out = proxy
    expected = [SYMBOLS, first, [symbol for symbol in SYMBOLS if symbol not in first]]
    readers = [
        bus.reader(bus.daemon("--feed", ticks_out, *flags)) for flags in [[], *([flag, each] for each in shares)]
    ]
    bus.start("publish", path, "--speed", "max", "--connect", ticks_in, "--readers", 3, *wire).finish()

    results = []
    for reader, symbols in zip(readers, expected, strict=True):
        ticks = len(symbols) * TICKS_EACH
        status = reader.status(lambda status, ticks=ticks: status["ticks"] >= ticks)
        assert (status["ticks"], status["unwanted"], status["missing"]) == (ticks, 0, 0)
        results.append({symbol: [] for symbol in symbols})
        for _, payload in reader.messages:
            results[-1][json.loads(payload)["series"]].append(payload)
    whole, *parts = results
    assert all(parts)
    assert all(len(payloads) > 100 for payloads in whole.values())
    assert parts[0] | parts[1] == whole


def test_the_manual_shows_the_proxy():
    assert (ROOT / "examples/proxy.py").read_text() in (ROOT / "docs/operations.md").read_text()
