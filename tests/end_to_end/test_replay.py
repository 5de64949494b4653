import csv
import io
import math
import os
import pty
import re
import subprocess

import pytest
from harness import TICKFIT, replay, tickfit, values


def test_with_no_flags_it_says_its_settings_and_prints_a_table(simulated):
    done = tickfit("replay", simulated)
    assert "--step 1s --window 1h --every 30s" in done.stderr
    assert re.search(r"SIM +reverting +3,600 +1\d\.\d", done.stdout)


def test_the_printed_settings_give_the_same_result(tmp_path):
    tickfit("simulate", "ou", "--step", "1d", "--ticks", 400, "--kappa", 1e-6, "-o", tmp_path / "daily.csv")
    first = tickfit("replay", tmp_path / "daily.csv", "--format", "jsonl", "--dt", "1/252", "--unit", "year")
    flags = re.search("settings: (.*)", first.stderr)[1].split()
    assert "--bars" in flags
    assert tickfit("replay", tmp_path / "daily.csv", "--format", "jsonl", *flags).stdout == first.stdout


def test_simulated_parameters_are_recovered_through_noise(tmp_path):
    noise = ["--bad-prints", "2%", "--bounce", 0.03, "--price-step", 0.01]
    tickfit("simulate", "ou", "--ticks", 50_000, "--kappa", 0.01, "--mean", 20, *noise, "-o", tmp_path / "noisy.csv")
    (estimate,) = replay(tmp_path / "noisy.csv", "--fit", "ou", "--window", "all")
    for name, truth in [("kappa", 0.01), ("mean", 20), ("realized_vol", 0.05), ("half_life", math.log(2) / 0.01)]:
        assert estimate["params"][name]["low"] < truth < estimate["params"][name]["high"]
    assert values(estimate)["sigma"] == pytest.approx(0.05, rel=0.05)
    assert values(estimate)["kappa_ols"] > 0.04


def test_a_seed_fixes_a_simulation():
    paths = [tickfit("simulate", "random-walk", "--ticks", 5, "--seed", seed).stdout for seed in (1, 1, 2)]
    assert paths[0] == paths[1] != paths[2]
    assert paths[0].startswith("time,symbol,price\n2026-01-01T00:00:00Z,SIM,100\n")


def test_the_half_life_scales_with_the_stamps_and_names_its_unit(simulated, tmp_path):
    prices = [line.split(",")[2] for line in simulated.read_text().splitlines()[1:]]

    def fitted(spacing, *flags):
        path = tmp_path / "stamped.csv"
        path.write_text("time,price\n" + "".join(f"{1767261600 + i * spacing},{p}\n" for i, p in enumerate(prices)))
        estimate = replay(path, "--fit", "ou", "--window", "all", *flags)[0]
        return values(estimate)["half_life"], estimate["unit"]

    seconds, unit = fitted(1)
    assert unit == "s"
    assert fitted(60) == (pytest.approx(60 * seconds), "s")
    assert fitted(60, "--step", "tick") == (pytest.approx(seconds), "step")
    assert fitted(60, "--dt", "1/60", "--unit", "hour") == (pytest.approx(seconds / 60), "hour")


def test_csv_holds_the_numbers_of_jsonl_in_a_row_for_each_solve(simulated, tmp_path):
    tickfit("replay", simulated, "-o", tmp_path / "out.csv")
    rows = {row["as_of"]: row for row in csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text()))}
    estimates = replay(simulated)
    assert len(rows) * 4 == len(estimates)
    for estimate in estimates:
        row, fit = rows[estimate["as_of"]], estimate["fit"]
        assert row[f"{fit}_status"] == estimate["status"]
        for name, parts in estimate["params"].items():
            for part, number in parts.items():
                assert float(row[f"{fit}_{name}" + ("" if part == "value" else f"_{part}")]) == number


def test_curves_come_on_request(simulated):
    density, transition, *_ = replay(simulated, "--window", "all", "--curves")
    for curve in (density["curves"]["density"], transition["curves"]["next"]):
        assert sum(curve["density"]) * (curve["x"][1] - curve["x"][0]) == pytest.approx(1, abs=0.02)
    drift = transition["curves"]["coefficients"]["drift"]
    assert drift[2] > 0 > drift[-3]


@pytest.mark.parametrize("symbol", ["=1+1", 'a"b,c', "\x1b[2J", "../x"])
def test_a_symbol_stays_text(simulated, symbol):
    flags = [simulated, "--name", symbol, "--window", "all"]
    assert replay(*flags)[0]["series"] == symbol
    cell = list(csv.reader(io.StringIO(tickfit("replay", *flags, "--format", "csv").stdout)))[1][0]
    assert cell == ("'" if symbol[0] == "=" else "") + symbol
    assert "\x1b" not in tickfit("replay", *flags).stdout


def test_flags_win_over_the_config(simulated, tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text('fit = ["density"]\nwindow = 500\nevery = "10m"\nfeed = "unused"\n[density]\nbandwidth = 0.25\n')
    estimate = replay(simulated, "-c", config, "--window", 600)[-1]
    assert (estimate["fit"], estimate["n"], values(estimate)["bandwidth"]) == ("density", 600, 0.25)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\nwindwo = "1h"', "bad.toml:2: unknown key 'windwo'; the nearest is 'window'"),
        ("[density]\nbandwith = 1", "the nearest is 'density.bandwidth'"),
        ("window = 10", "bad.toml:1: window = 10: must be a whole number from 250 to 16777215; the nearest is 250"),
        ('transform = "logs"', "the nearest is log"),
        ("window = [300, 400]", "not a list"),
        ("window = = 1", "bad.toml:1:"),
    ],
)
def test_a_bad_config_is_refused_by_name(simulated, tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    assert message in tickfit("replay", simulated, "-c", tmp_path / "bad.toml", code=2).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--windw 1h", "the nearest is --window"),
        ("--fit uo", "the nearest is ou"),
        ("--window 1m", "the nearest is 250s"),
        ("--every 1500ms", "the nearest is 1s"),
        ("--step 0s", "the nearest valid value is 1ns"),
        ("--step tick --window 1h", "give a count"),
        ("--step 1s --unit fortnight", "or come with --dt"),
        ("--set density.bandwidth=-1", "out of range"),
        ("--set density.bandwidth=silvermann", "the nearest is silverman"),
        ("--price prize", "the nearest is 'price'"),
        ("--zone Mars/Olympus", "--zone Mars/Olympus"),
    ],
)
def test_a_bad_flag_is_refused_by_name(simulated, flags, message):
    assert message in tickfit("replay", simulated, *flags.split(), code=2).stderr


def test_a_daemon_cannot_keep_all_samples():
    assert "replay only" in tickfit("run", "--window", "all", code=2).stderr


def test_output_never_replaces_an_input_and_a_full_disk_is_an_error(simulated):
    assert "would replace an input" in tickfit("replay", simulated, "-o", simulated, code=2).stderr
    assert "No space left" in tickfit("replay", simulated, "-o", "/dev/full", code=1).stderr


def test_a_terminal_gets_a_progress_bar(tmp_path):
    tickfit("simulate", "ou", "--ticks", 60_000, "-o", tmp_path / "long.csv")
    screen, terminal = pty.openpty()
    subprocess.run([TICKFIT, "replay", tmp_path / "long.csv", "--every", "1"], stderr=terminal, check=True)
    assert re.search(rb"\[#* *\] +\d+%", os.read(screen, 65536))
