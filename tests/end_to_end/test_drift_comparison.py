"""The drift's two methods for comparison, through `replay` and a restart."""

import json

import pytest
from harness import tickfit, values
from test_drift import fit
from test_models import simulated, whole
from test_restarts import Life


@pytest.mark.parametrize(("method", "tolerance"), [("least-squares", 0.4), ("signature", 0.2)])
def test_a_group_s_rate_is_found_without_an_interval(tmp_path, method, tolerance):
    formula = "-a*x1, x1-x2"
    noise = ["--hurst", 0.75, "--sigma", 1, "--step", "50ms", "--ticks", 30_000]
    path = simulated(tmp_path, "drift", f"--formula={formula}", "--parameters", "a=1", *noise)
    flags = ["--step", "50ms", "--group", "G=SIM1,SIM2"]
    [found] = whole(path, *flags, *fit(formula, "a=0.25..4", hurst=0.75, sigma=1, method=method))
    assert values(found)["a"] == pytest.approx(1, rel=tolerance)
    assert found["params"]["a"].get("low") is None


def test_least_squares_says_that_it_needs_smooth_noise(tmp_path):
    path = simulated(tmp_path, "fou", "--kappa", 0.03, "--hurst", 0.3, "--ticks", 2000)
    flags = ["replay", path, "--window", "all", *fit("k*(100-x)", "k=0.001..1", method="least-squares")]
    assert "above 0.5" in tickfit(*flags, "--set=drift.hurst=0.3", code=2).stderr
    assert "H above 1/2" in " ".join(tickfit(*flags, "--format", "table").stdout.split())


@pytest.mark.parametrize("method", ["least-squares", "signature"])
def test_a_restart_changes_no_estimate(bus, method):
    flags = fit("k*(102-x)", "k=0.02..0.2", hurst=0.7, sigma=0.4, method=method)

    def published(journal, steps, count):
        life = Life(bus, "window = 300\nevery = 100\n", *flags, journal=journal)
        life.send("A", steps)
        life.reader.status(lambda _: len(life.news()) >= count)
        life.stop()
        return life.news()

    unbroken = published("unbroken", range(650), 6)
    assert "k" in values(json.loads(unbroken[-1]))
    assert published("journal", range(350), 3) + published("journal", range(350, 650), 3) == unbroken
