"""Sweeps, and scores against figures worked out apart."""

import csv
import io
import itertools
import json
import math
import signal
import statistics
import subprocess

import pytest
from harness import TICKFIT, replay, tickfit, values, wait_for


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture(scope="module")
def legs(tmp_path_factory):
    path = tmp_path_factory.mktemp("sweeps") / "legs.csv"
    tickfit("simulate", "linear", "--ticks", 60_000, "-o", path)
    return path


@pytest.mark.threaded
def test_a_sweep_equals_separate_runs_on_any_number_of_threads(legs, tmp_path):
    grid = {"window": ["300", "20m"], "step": ["2s", "4s"], "density.bandwidth": ["silverman", "0.05"]}
    sweep = [f"--sweep={key}={','.join(each)}" for key, each in grid.items()]
    flags = [legs, "--fit", "ou,density", "--every", 500, "--format", "csv"]
    swept = tickfit("replay", *flags, *sweep, "--threads", 3, "--alert-log", tmp_path / "alerts").stdout
    assert tickfit("replay", *flags, *sweep, "--threads", 1).stdout == swept
    alerts = [json.loads(line) for line in (tmp_path / "alerts").read_text().splitlines()]
    assert alerts
    for window, step, bandwidth in itertools.product(*grid.values()):
        alone = ["--window", window, "--step", step, "--set", f"density.bandwidth={bandwidth}"]
        expected = rows_of(tickfit("replay", *flags, *alone, "--alert-log", tmp_path / "own").stdout)
        tags = {"window": window, "step": step, "density.bandwidth": bandwidth}
        found = [row for row in rows_of(swept) if {key: row.pop(f"sweep_{key}") for key in grid} == tags]
        assert found == expected
        own = [json.loads(line) | {"sweep": tags} for line in (tmp_path / "own").read_text().splitlines()]
        assert [each for each in alerts if each["sweep"] == tags] == own


def test_fits_and_a_spreads_own_keys_can_be_swept(legs, tmp_path):
    (tmp_path / "spread.toml").write_text('symbols = []\n[spreads.S]\nlegs = ["SIM1", "SIM2"]\nweights = "estimated"\n')
    sweep = ["--sweep", "fit=ou,ou+hurst", "--sweep", "hedge-window=300,5000"]
    last = replay(legs, "-c", tmp_path / "spread.toml", *sweep, "--every", 100_000)
    assert [each["fit"] for each in last] == ["ou", "ou", "ou", "hurst", "ou", "hurst"]
    assert last[0]["sweep"] == {"fit": "ou", "hedge_window": "300"}
    assert last[0]["hedge"] == last[1]["hedge"]  # The window's own.
    returns = replay(legs, "-c", tmp_path / "spread.toml", *sweep[2:], "--fit", "ou", "--transform", "return")
    assert len({each["hedge"]["ratios"]["SIM2"] for each in returns[-2:]}) == 2


@pytest.mark.parametrize(
    ("sweep", "cause"),
    [
        (["window"], "must be like"),
        (["windw=300"], "the nearest is 'window'"),
        (["zone=UTC,UTC-5"], "read once"),
        (["window=300,3"], "--sweep window = 3"),
        (["window=300,300"], "each value once"),
        (["window=300", "window=400"], "twice"),
        ([f"{key}={','.join(map(str, range(300, 340)))}" for key in ("window", "every")], "at most 1024"),
    ],
)
def test_a_bad_sweep_is_refused(simulated, sweep, cause):
    assert cause in tickfit("replay", simulated, *(f"--sweep={each}" for each in sweep), code=2).stderr


def test_scores_equal_those_worked_out_from_the_estimates(simulated, tmp_path):
    prices = [float(row["price"]) for row in rows_of(simulated.read_text())]
    flags = [simulated, "--step", "tick", "--every", 5, "--horizon", 20, "--fit", "ou,transition"]
    estimates = replay(*flags, "--sweep", "window=500,2000", "--scores", tmp_path / "scores.csv")
    scores = {row["sweep_window"]: row for row in rows_of((tmp_path / "scores.csv").read_text())}
    levels = {"q01": 0.01, "q05": 0.05, "q50": 0.5, "q95": 0.95, "q99": 0.99}
    for window, row in scores.items():
        pinball, squares, qlike, hits = [0, 0], [0, 0], [], []
        for each in estimates:
            newest = 5 * each["seq"] - 1
            if each["sweep"]["window"] != window or newest < 1999 or newest + 1 >= len(prices):
                continue
            level, fitted = prices[newest], values(each)
            variance = statistics.fmean((b - a) ** 2 for a, b in itertools.pairwise(prices[newest - 249 : newest + 1]))
            if each["fit"] == "transition":
                hits.append(prices[newest + 1] < fitted["q05"])
                for name, share in levels.items():
                    naive = statistics.NormalDist(level, math.sqrt(variance)).inv_cdf(share)
                    for place, quantile in enumerate((fitted[name], naive)):
                        pinball[place] += (prices[newest + 1] - quantile) * (share - (prices[newest + 1] < quantile))
            elif newest + 20 < len(prices):
                change = prices[newest + 20] - level
                expected = (fitted.get("mean", level) - level) * (1 - math.exp(-20 * fitted["kappa"]))
                squares = [squares[0] + (change - expected) ** 2, squares[1] + change**2]
                span = -math.expm1(-20 * fitted["kappa"]) / fitted["kappa"] if "half_life" in fitted else 20
                ours, naive = (change**2 / v + math.log(v) for v in (span * fitted["realized_vol"] ** 2, 20 * variance))
                qlike.append(ours - naive)
        assert int(row["forecasts"]) == len(hits) == 800
        assert float(row["below_q05"]) == pytest.approx(statistics.fmean(hits))
        assert float(row["pinball"]) == pytest.approx(pinball[0] / pinball[1])
        assert float(row["volatility"]) == pytest.approx(math.exp(statistics.fmean(qlike)))
        assert float(row["reversion"]) == pytest.approx(squares[0] / squares[1])
    # At a horizon of 1 / kappa, a perfect forecast leaves (1 + 1/e) / 2 of the squared change.
    assert float(scores["2000"]["reversion_low"]) < (1 + math.exp(-1)) / 2 < float(scores["2000"]["reversion_high"])


def scores_of(tmp_path, *flags):
    tickfit("replay", *flags, "--scores", tmp_path / "scores.csv")
    return rows_of((tmp_path / "scores.csv").read_text())


@pytest.mark.parametrize(("flags", "seconds"), [([], 66), (["--horizon", 10], 12), (["--horizon", "30s"], 30)])
def test_a_sweep_of_steps_has_one_horizon_in_time(simulated, tmp_path, flags, seconds):
    flags = [simulated, "--sweep", "step=1s,2s,3s", "--window", "15m", "--fit", "ou,transition", *flags]
    for row in scores_of(tmp_path, *flags):
        assert float(row["horizon_seconds"]) == seconds == float(row["horizon_steps"]) * int(row["sweep_step"][0])
        assert row["losses"] == "volatility+reversion"
    assert f"The horizon of volatility and reversion is {seconds}s." in tickfit("replay", *flags).stdout


def test_rows_are_ranked_on_the_losses_that_all_have(simulated, tmp_path):
    best, other, unscored = scores_of(tmp_path, simulated, "--window", 1000, "--sweep", "fit=hurst,ou,ou+transition")
    assert best["overall"] == other["overall"] != unscored["overall"] == ""
    assert [float(other[name]) for name in ("behind", "behind_low", "behind_high")] == pytest.approx([0] * 3, abs=1e-12)
    for sweep in ("fit=ou,transition", "step=tick,1s"):
        assert "not ranked" in tickfit("replay", simulated, "--window", 1000, "--sweep", sweep).stdout


def test_the_luck_that_rows_share_cancels_in_their_difference(simulated, tmp_path):
    best, other = scores_of(tmp_path, simulated, "--sweep", "window=1800,2000", "--every", 5)
    assert best["behind"] == ""
    assert float(other["behind"]) == pytest.approx(float(other["overall"]) - float(best["overall"]))
    own, paired = (float(other[f"{name}_high"]) - float(other[f"{name}_low"]) for name in ("overall", "behind"))
    assert 0 < paired < own / 3


def test_the_table_ranks_a_sweep_or_says_why_not(simulated):
    table = tickfit("replay", simulated, "--sweep", "window=250,3000", "--every", 2).stdout
    assert table.split("scores, out of sample\n")[1].splitlines()[2].split()[:2] == ["1", "window=3000"]
    assert "scores: none" in tickfit("replay", simulated, "--sweep", "window=250,9000").stdout


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_replay_leaves_the_old_file(legs, tmp_path, stop):
    output = tmp_path / "out.csv"
    output.write_text("old")
    command = [TICKFIT, "replay", "-", "--sweep", "window=300,400", "-o", output]
    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as process:
        process.stdin.write(legs.read_bytes())
        process.stdin.flush()
        wait_for(lambda: "settings:" in (tmp_path / "log").read_text())
        process.send_signal(stop)
        process.wait()
    assert output.read_text() == "old"
    assert {each.name for each in tmp_path.iterdir()} == {"out.csv", f"out.csv.{process.pid}.partial", "log"}
