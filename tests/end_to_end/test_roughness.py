"""`hurst` and `fou` beside other implementations, and on recorded markets."""

from pathlib import Path
from statistics import median

import pytest
from harness import DATA, needs_data, replay, values

REFERENCE = Path(__file__).parent.parent / "reference"


@pytest.mark.parametrize(
    ("file", "dt", "hurst", "sigma", "kappa"),
    [
        ("fou_h010.csv", 0.02, 0.0870537741096338, 0.926672538029733, 0.392237582601309),
        ("fou_h030.csv", 0.02, 0.255645780582837, 0.425288880262946, 1.56233407856571),
        ("fou_h070.csv", 0.05, 0.655806816677744, 0.808588240659217, 1.37536369420132),
    ],
)
def test_yuima_1_15_34_with_the_classical_filter(file, dt, hurst, sigma, kappa):
    flags = f"--price y --step tick --dt {dt} --window all --fit hurst,fou --set hurst.method=two-scale"
    rough, fou = replay(REFERENCE / file, *flags.split(), "--set", "fou.method=ergodic", "--set", "fou.mean=0")
    assert (values(rough)["hurst"], values(rough)["sigma"]) == pytest.approx((hurst, sigma), rel=1e-9)
    assert values(fou)["kappa"] == pytest.approx(kappa, rel=1e-9)


@needs_data
def test_gatherals_figure_for_realized_variance():
    flags = "--transform log --window all --fit hurst --set hurst.method=regression --set hurst.lags=100"
    found = values(replay(DATA / "oxford-man-spx-rk.csv", *flags.split())[-1])
    assert (found["hurst"], found["sigma"] / 2) == pytest.approx((0.16604650, 0.3022089), abs=1e-7)


@needs_data
@pytest.mark.parametrize(
    ("file", "flags"),
    [
        ("histdata-EURUSD-ticks.csv", "--layout histdata"),
        ("lean-fxcm-EURUSD-20140505.csv.gz", "--layout lean"),
        ("dukascopy-CADJPY-ticks.csv.gz", ""),
        ("databento-mbp10-AAPL.csv.gz", ""),
        ("trades-ETF-AAA-BBB-20140917.csv.gz", ""),
    ],
)
def test_liquid_prices_are_about_as_rough_as_a_random_walk(file, flags):
    estimates = [each for each in replay(DATA / file, "--fit", "hurst", *flags.split()) if each["status"] != "warming"]
    found = [each["params"]["hurst"] for each in estimates if each["status"] == "ok"]
    assert len(found) > 0.8 * len(estimates)
    assert median(each["value"] for each in found) == pytest.approx(0.5, abs=0.05)
    bounded = [
        each["params"]["hurst"] for each in estimates if each["status"] == "ok" and "coarse_step" not in each["flags"]
    ]
    assert len(bounded) > 0.5 * len(found)
    assert sum(each["low"] < 0.5 < each["high"] for each in bounded) > 0.9 * len(bounded)
