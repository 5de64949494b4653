import csv
import os
import pty
import termios
import tty

import pytest
from browser import HOSTILE, RATES, open_chromium
from harness import START, Bus, tickfit


@pytest.fixture
def bus(tmp_path):
    made = Bus(tmp_path)
    yield made
    made.close()


@pytest.fixture
def terminal():
    """The end that a command draws on, and a function that returns the next of what it drew."""
    screen, drawn_on = pty.openpty()
    tty.setraw(drawn_on)
    termios.tcsetwinsize(drawn_on, (24, 80))
    with open(screen, "rb", buffering=0) as reader, open(drawn_on, "wb") as writer:
        os.set_blocking(screen, False)
        yield writer, lambda: reader.read() or b""


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """6,000 one-second ticks with a half-life of 13.9 s."""
    path = tmp_path_factory.mktemp("simulated") / "ou.csv"
    tickfit("simulate", "ou", "--ticks", 6000, "--kappa", 0.05, "--price-step", 0.001, "-o", path)
    return path


@pytest.fixture(scope="session")
def chromium():
    with open_chromium() as opened:
        yield opened


@pytest.fixture
def browser(bus, chromium):
    """It leaves the page before the daemon ends, and fails the test on anything in the console."""
    yield chromium
    chromium.driver.get("about:blank")
    assert chromium.errors() == []


@pytest.fixture(scope="session")
def market(tmp_path_factory):
    """Three reverting symbols, a random walk, a flat one, and the hostile names, which are still warming."""
    rows = []
    models = {name: ("ou", "--kappa", kappa) for name, kappa in RATES.items()} | {"WALK": ("random-walk",)}
    for seed, (name, model) in enumerate(models.items()):
        lines = tickfit("simulate", *model, "--ticks", 4002, "--seed", seed, "--price-step", 0.001).stdout.splitlines()
        rows += [(START + second, name, line.split(",")[2]) for second, line in enumerate(lines[1:])]
    rows += [(START + second, "FLAT", 7) for second in range(3500, 4002)]
    rows += [(START + second, name, second % 7) for name in HOSTILE for second in range(3890, 4002)]
    path = tmp_path_factory.mktemp("market") / "market.csv"
    with path.open("w") as file:
        csv.writer(file).writerows([("time", "symbol", "price"), *sorted(rows)])
    return path
