"""Spreads with estimated weights, and the levels to trade them at."""

import csv
import io
import json
import math
import random

import pytest
from harness import DATA, needs_data, replay, tickfit, values

START = 1_767_225_600
ALONE = ["--symbols", "", "--spread", "S=A,B", "--window", 1000]


@pytest.fixture
def prices():
    """A = 2 B - 300 + a spread with a half-life of 6.6 s."""
    generator, walk, spread, rows = random.Random(1), 500, 0, []
    for _ in range(2500):
        walk += generator.gauss(0, 1)
        spread = 0.9 * spread + generator.gauss(0, 0.3)
        rows.append((round(2 * walk - 300 + spread, 3), round(walk, 3)))
    return rows


@pytest.fixture
def pair(prices, tmp_path):
    rows = (f"{START + i},A,{a}\n{START + i},B,{b}\n" for i, (a, b) in enumerate(prices))
    (tmp_path / "pair.csv").write_text("time,symbol,price\n" + "".join(rows))
    return tmp_path / "pair.csv"


def closing(*arguments):
    return {each["fit"]: each for each in replay(*arguments)}


@pytest.mark.parametrize("transform", ["level", "log"])
def test_every_level_is_that_of_the_published_ratio(pair, prices, transform):
    fits = closing(pair, *ALONE, "--transform", transform)
    level = math.log if transform == "log" else float
    ratio = fits["ou"]["hedge"]["ratios"]["B"]
    spread = sorted(level(a) - ratio * level(b) for a, b in prices[-1000:])
    last = level(prices[-1][0]) - ratio * level(prices[-1][1])
    width = spread[950] - spread[50]
    assert fits["ou"]["n"] == 1000
    assert fits["ou"]["last"] == pytest.approx(last, abs=width / 100)
    assert values(fits["ou"])["mean"] == pytest.approx(sum(spread) / 1000, abs=width / 20)
    assert values(fits["density"])["q50"] == pytest.approx(spread[500], abs=width / 20)
    assert values(fits["transition"])["q05"] < last < values(fits["transition"])["q95"] < last + width


def test_the_ratio_has_an_interval_in_every_format(pair):
    hedge = closing(pair, *ALONE)["ou"]["hedge"]
    assert 1.9 < hedge["low"]["B"] < hedge["ratios"]["B"] < hedge["high"]["B"] < 2.1
    assert hedge["low"]["B"] < 2 < hedge["high"]["B"]
    row = list(csv.DictReader(io.StringIO(tickfit("replay", pair, *ALONE, "--format", "csv").stdout)))[-1]
    assert (float(row["hedge_ratio_1_low"]), float(row["hedge_ratio_1_high"])) == (
        hedge["low"]["B"],
        hedge["high"]["B"],
    )
    assert "B (± 0.0" in tickfit("replay", pair, *ALONE).stdout


def test_a_mark_is_in_the_ratio_of_its_estimate(pair, prices):
    lines = tickfit("replay", pair, *ALONE, "--fit", "ou", "--mark", "0s", "--format", "jsonl").stdout.splitlines()
    messages = [json.loads(line) for line in lines]
    mark = [each for each in messages if each.get("mark")][-1]
    (estimate,) = [each for each in messages if not each.get("mark") and each["seq"] == mark["seq"]]
    found = values(estimate)
    assert mark["last"] == pytest.approx(prices[-1][0] - estimate["hedge"]["ratios"]["B"] * prices[-1][1], abs=0.01)
    deviation = found["sigma"] / math.sqrt(2 * found["kappa"])
    assert mark["z"] == pytest.approx((mark["last"] - found["mean"]) / deviation, abs=0.01)


def test_a_cost_gives_the_levels_with_the_best_return(pair):
    found = values(closing(pair, *ALONE, "--set", "ou.cost=0.2")["ou"])

    def cycle(half_width):
        y = half_width * math.sqrt(found["kappa"]) / found["sigma"]
        return 4 * math.sqrt(math.pi) * sum(math.exp((y * (i + 0.5) / 999) ** 2) for i in range(999)) * y / 999

    best = max((i / 1000 for i in range(100, 1000)), key=lambda width: (2 * width - 0.2) / cycle(width))
    assert found["entry_high"] - found["mean"] == pytest.approx(best, abs=0.002)
    assert found["mean"] - found["entry_low"] == pytest.approx(best, abs=0.002)
    assert found["cycle"] == pytest.approx(cycle(best) / found["kappa"], rel=0.01)
    assert "cycle" not in values(closing(pair, *ALONE)["ou"])


def test_basis_points_are_of_all_legs(pair, prices, tmp_path):
    (tmp_path / "fixed.toml").write_text('symbols = []\n[spreads.S]\nlegs = ["A", "B"]\nweights = [1, -2]\n')
    for flags, ratio in [(ALONE, None), (["-c", tmp_path / "fixed.toml"], 2)]:
        estimate = closing(pair, *flags, "--set", "ou.cost=1bp")["ou"]
        cost = (prices[-1][0] + (ratio or estimate["hedge"]["ratios"]["B"]) * prices[-1][1]) / 10_000
        in_price = closing(pair, *flags, "--set", f"ou.cost={cost}")["ou"]
        assert values(estimate)["cycle"] == pytest.approx(values(in_price)["cycle"], rel=1e-5)


def test_a_rule_fires_when_the_spread_passes_an_entry_level(pair, tmp_path):
    flags = ["--fit", "ou", "--set", "ou.cost=0.2", "--alert", "sell: ou.entry_ratio > 1"]
    estimates = replay(pair, *ALONE, *flags, "--alert-log", tmp_path / "alerts")
    beyond = [each["time"] for each in estimates if each.get("last", 0) > values(each).get("entry_high", math.inf)]
    alerts = [json.loads(line) for line in (tmp_path / "alerts").read_text().splitlines()]
    raised = [each["time"] for each in alerts if each["kind"] == "sell" and each["state"] == "on"]
    assert raised[0] == beyond[0] and set(raised) <= set(beyond)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--set ou.cost=-1", "positive price or basis points"),
        ("--set ou.cost=5%", "positive price or basis points"),
        ("--set ou.cost=1 --transform return", "level or log"),
        ("--spread A,B", "NAME=A,B"),
        ("--spread S=A", "2 to 8 legs"),
    ],
)
def test_bad_costs_and_spreads_are_refused(pair, flags, cause):
    assert cause in tickfit("replay", pair, *flags.split(), code=2).stderr


@needs_data
@pytest.mark.parametrize(("first", "second", "verdict"), [("GLD", "GDX", "reverting"), ("KO", "PEP", "no_evidence")])
def test_the_textbook_pairs_in_either_order(first, second, verdict):
    file = DATA / "universes" / f"{first}_{second}.csv".lower()
    one, other = (
        closing(file, "--symbols", "", "--spread", f"S={legs}", "--window", "all")["ou"]
        for legs in (f"{first},{second}", f"{second},{first}")
    )
    assert one["verdict"] == other["verdict"] == verdict
    assert values(one)["p_value"] == pytest.approx(values(other)["p_value"])
    assert one["hedge"]["ratios"][second] * other["hedge"]["ratios"][first] == pytest.approx(1)
