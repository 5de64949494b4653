"""The drift fit, from `simulate` through `replay` and the daemon."""

import itertools
import re

import pytest
from harness import DATA, needs_data, replay, tickfit, values
from test_daemon import live_payloads, replayed_payloads
from test_models import simulated, whole


def fit(formula, bounds, **more):
    options = {"formula": formula, "bounds": bounds, **more}
    return ["--fit", "drift", *(f"--set=drift.{name}={value}" for name, value in options.items())]


def covers(estimate, name, truth):
    return estimate["params"][name]["low"] < truth < estimate["params"][name]["high"]


@pytest.mark.parametrize("method", ["likelihood", "distance"])
def test_the_cosine_drift_is_recovered(tmp_path, method):
    formula = "-x*(1+cos(theta*x))"
    noise = ["--hurst", "2/3", "--sigma", 1, "--step", "50ms"]
    path = simulated(tmp_path, "drift", f"--formula={formula}", "--parameters", "theta=2", *noise)
    [found] = whole(path, "--step", "50ms", *fit(formula, "theta=0.25..4", hurst="2/3", sigma=1, method=method))
    assert covers(found, "theta", 2)
    assert values(found)["theta_cramer_rao"] < found["params"]["theta"]["se"] < 0.06
    assert found["flags"] == ["closing"]


def test_a_formula_of_two_parts_fits_the_group_alone(tmp_path):
    formula = "-a*x1, x1-x2"
    path = simulated(tmp_path, "drift", f"--formula={formula}", "--parameters", "a=0.5", "--hurst", 0.4)
    [found] = whole(path, "--group", "G=SIM1,SIM2", *fit(formula, "a=0.1..2", hurst=0.4, sigma=0.05))
    assert found["series"] == "G"
    assert values(found)["a"] == pytest.approx(0.5, rel=0.08)


@pytest.mark.parametrize("method", ["likelihood", "distance"])
def test_estimated_inputs_give_the_same_bytes_live_and_whichever_solves_are_made(bus, tmp_path, method):
    path = simulated(tmp_path, "fou", "--kappa", 0.03, "--hurst", 0.4, "--ticks", 900)
    flags = ["--window", 512, "--step", "tick", *fit("theta*(100-x)", "theta=0.001..1", method=method)]
    expected = replayed_payloads(path, *flags, "--every", 100)
    assert sum(b'"status":"ok"' in line and b"inputs_estimated" in line for line in expected) >= 6
    assert live_payloads(bus, [path], *flags, "--every", 100) == expected
    [once] = replayed_payloads(path, *flags, "--every", 800)
    assert once.split(b'"time"')[1] == expected[7].split(b'"time"')[1]


SHARED = fit("k*(100-x)", "k=0.001..1", method="distance", hurst=0.5, sigma=0.05)


def test_a_series_is_the_same_alone_and_among_others_that_share_its_table(tmp_path):
    pulls = ",".join(str(-0.05 * (row == column)) for row in range(6) for column in range(6))
    path = simulated(tmp_path, "linear", f"--drift={pulls}", "--ticks", 3600)
    flags = [path, "--window", 500, "--every", 300, *SHARED]
    alone = replay(*flags, "--symbols", "SIM4", "--threads", 1)
    assert alone[-1]["status"] == "ok"
    assert [each for each in replay(*flags, "--threads", 3) if each["series"] == "SIM4"] == alone


def test_the_memory_need_counts_a_shared_table_once():
    said = tickfit("run", "--check", *SHARED)
    assert re.search(r"memory for each symbol: [\d.]+ KiB", said.stdout + said.stderr)
    assert re.search(r"memory for tables, however many series: 4\d.\d MiB", said.stdout + said.stderr)


def test_kou_s_friction_is_recovered(tmp_path):
    path = simulated(tmp_path, "kou", "--friction", 0.02, "--hurst", 0.75)
    [found] = whole(path, "--fit", "hurst", "--set", "hurst.friction=on")
    assert covers(found, "friction", 0.02)
    assert covers(found, "hurst", 0.75)
    assert "friction" not in whole(path, "--fit", "hurst")[0]["params"]
    assert "between 0.5 and 1" in tickfit("simulate", "kou", "--hurst", 0.4, code=2).stderr


@needs_data
def test_the_logarithm_of_vix_reverts_to_about_its_median():
    flags = ["--transform", "log", "--window", "all"]
    [found] = replay(DATA / "vix-daily.csv", *flags, *fit("0.008*(m-x)", "m=2..4"))
    [levels] = replay(DATA / "vix-daily.csv", *flags, "--fit", "density")
    assert covers(found, "m", values(levels)["q50"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--fit", "drift"], "needs a formula and bounds"),
        (fit("-k*x", "k"), "such as theta=0.25..4"),
        (fit("-k*x", "k=2..1"), "from a lower number to a higher"),
        (fit("-k*(x", "k=1..2"), "Missing parenthesis"),
        (fit("-k*y", "k=1..2"), "uses y, which is neither x nor a given parameter"),
        (fit("-x", "k=1..2"), "does not use the parameter k"),
        (fit("x=-k*x", "k=1..2"), "cannot assign"),
        (fit("-k*x" + "+0" * 300, "k=1..2"), "at most 500 characters"),
        (fit("-sigma*x", "sigma=1..2"), "names another output"),
        (fit("-k*x1,-x2", "k=1..2"), "needs a group"),
        (fit("k*(m-x)", "k=1..2,m=0..1", distance="quadratic"), "cannot find two parameters"),
        (fit("-k*x", "k=1..2", hurst=1), "from 0.01 to 0.99"),
        (fit("k*x", "k=1..2"), "diverge or wander off"),
        (fit("-(1+cos(k*x))", "k=0.25..4"), "diverge or wander off"),
    ],
)
def test_a_wrong_drift_is_refused_with_its_reason(tmp_path, flags, message):
    assert message in tickfit("replay", simulated(tmp_path, "ou", "--ticks", 10), *flags, code=2).stderr


def test_simulate_refuses_a_path_that_diverges():
    assert "diverges" in tickfit("simulate", "drift", "--formula", "x", code=2).stderr


@pytest.mark.parametrize(
    ("model", "flags", "differenced", "correlation"),
    [
        ("fgn", ["--hurst", 0.25], False, 2**-0.5 - 1),
        ("fbm", ["--hurst", 0.25], True, 2**-0.5 - 1),
        ("arfima", ["--d", 0.2], False, 0.2 / 0.8),
    ],
)
def test_simulated_noise_has_its_first_correlation(model, flags, differenced, correlation):
    rows = tickfit("simulate", model, *flags, "--mean", 0).stdout.splitlines()[1:]
    noise = [float(row.split(",")[2]) for row in rows]
    if differenced:
        noise = [b - a for a, b in itertools.pairwise(noise)]
    lagged = sum(a * b for a, b in itertools.pairwise(noise))
    assert lagged / sum(a * a for a in noise) == pytest.approx(correlation, abs=0.04)
