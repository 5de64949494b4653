"""Groups and the diffusion models, from `simulate` through `replay` and the daemon."""

import csv
import io
import re

import pytest
from harness import DATA, needs_data, replay, tickfit, values
from test_daemon import live_payloads, replayed_payloads


def simulated(tmp_path, model, *flags):
    tickfit("simulate", model, *flags, "-o", tmp_path / "path.csv")
    return tmp_path / "path.csv"


def whole(path, *flags):
    return replay(path, "--window", "all", *flags)


def test_a_group_gets_the_fits_of_its_dimension(tmp_path):
    path = simulated(
        tmp_path,
        "linear",
        "--drift=-2,1,1,-3",
        "--intercept",
        "4,1",
        "--sigma",
        2,
        "--step",
        "100ms",
        "--ticks",
        50_000,
    )
    flags = [
        "--group",
        "G=SIM1,SIM2",
        "--fit",
        "linear,invariant,ou",
        "--set",
        "invariant.model=linear",
        "--set",
        "invariant.sigma=2",
        "--step",
        "100ms",
    ]
    found = {(each["series"], each["fit"]): each for each in whole(path, *flags)}
    assert sorted(found) == [
        ("G", "invariant"),
        ("G", "linear"),
        *((f"SIM{leg}", fit) for leg in (1, 2) for fit in ("invariant", "ou")),
    ]
    assert found["G", "linear"]["legs"] == ["SIM1", "SIM2"]
    assert [
        values(found["G", "linear"])[name] for name in ("drift_1_1", "drift_2_1", "noise_2_2", "mean_1")
    ] == pytest.approx([-2, 1, 4, 2.6], rel=0.1)
    assert [values(found["G", "invariant"])[name] for name in ("a_1", "b_1_2", "b_2_2")] == pytest.approx(
        [4, 1, -3], rel=0.1
    )

    rows = {
        row["series"]: row
        for row in csv.DictReader(
            io.StringIO(tickfit("replay", path, "--window", "all", *flags, "--format", "csv").stdout)
        )
    }
    assert float(rows["G"]["linear_drift_2_1"]) == values(found["G", "linear"])["drift_2_1"]
    assert rows["SIM1"]["linear_status"] == ""
    assert re.search(
        r"drift_2_2 +-[23]\.\d+ +±.*in G, 1 is SIM1, 2 is SIM2", tickfit("replay", path, *flags).stdout, re.DOTALL
    )


def test_every_fit_gives_the_same_bytes_live(bus, tmp_path):
    path = simulated(tmp_path, "linear", "--ticks", 3000, "--bad-prints", 0.01)
    (tmp_path / "group.toml").write_text(
        'fit = "transition,cir,pearson,invariant,linear"\nwindow = 1000\n[groups.G]\nlegs = ["SIM1", "SIM2"]'
    )
    flags = ["-c", tmp_path / "group.toml", "--set", "transition.method=paper"]
    expected = replayed_payloads(path, *flags)
    assert sum(b'"status":"ok"' in line for line in expected) > 800
    assert live_payloads(bus, [path], *flags) == expected


@pytest.mark.parametrize(
    ("model", "flags", "truths"),
    [
        ("cir", "--kappa 0.05 --mean 4 --sigma 0.3", {"kappa": 0.05, "mean": 4, "sigma": 0.3}),
        (
            "pearson",
            "--kappa 0.05 --mean 4 --sigma 0.3 --lambda 0.02 --centre 5",
            {"lambda": 0.02, "alpha": 0.3, "centre": 5},
        ),
    ],
)
def test_a_simulated_model_is_recovered_by_its_fit(tmp_path, model, flags, truths):
    (estimate,) = whole(simulated(tmp_path, model, *flags.split(), "--ticks", 100_000), "--fit", model)
    assert {name: values(estimate)[name] for name in truths} == pytest.approx(truths, rel=0.07)


def test_a_second_order_diffusion_is_fitted_through_its_integral(tmp_path):
    path = simulated(tmp_path, "second-order", "--ticks", 200_000)
    flags = [
        "--transform",
        "velocity",
        "--step",
        "1ms",
        "--fit",
        "pearson,transition",
        "--curves",
        "--set",
        "transition.at=-0.1",
    ]
    pearson, transition = whole(path, *flags)
    assert (values(pearson)["kappa"], values(pearson)["p0"]) == pytest.approx((10, 0.1025), rel=0.07)
    curve = transition["curves"]["next"]
    assert max(zip(curve["density"], curve["x"], strict=True))[1] == pytest.approx(-0.099, abs=0.003)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--fit linear", "needs a group"),
        ("--group G", "must be NAME=A,B"),
        ("--group G=A,B --fit ou", "none of the fits ou applies to G"),
        ("--group G=A,B --fit invariant --set invariant.model=cir", "not a group"),
    ],
)
def test_a_fit_that_cannot_apply_is_refused(tmp_path, flags, message):
    assert message in tickfit("replay", simulated(tmp_path, "ou"), *flags.split(), code=2).stderr


@needs_data
def test_the_models_run_on_interest_rates():
    for file in ("fred-FEDFUNDS.csv", "irates-r1-monthly.csv"):
        ou, cir, pearson = whole(DATA / file, "--fit", "ou,cir,pearson", "--dt", "1/12")
        assert values(cir)["misfit"] < values(ou)["misfit"]
        assert pearson["status"] in ("ok", "outside_domain")
    statuses = {
        each["as_of"][:4]: each["status"] for each in replay(DATA / "fred-DTB3.csv", "--fit", "cir", "--every", 50)
    }
    assert (statuses["1990"], statuses["2020"]) == ("ok", "outside_domain")
    assert whole(DATA / "fred-DTB3.csv", "--fit", "pearson")[0]["status"] in ("ok", "outside_domain")


@needs_data
def test_the_models_run_on_three_stocks():
    found = whole(
        DATA / "trades-ETF-AAA-BBB-20140917.csv.gz", "--group", "G=ETF,AAA,BBB", "--fit", "linear,cir,pearson"
    )
    assert [each["status"] for each in found] == ["ok"] * 7
    noise = values(found[0])
    assert noise["noise_1_3"] / (noise["noise_1_1"] * noise["noise_3_3"]) ** 0.5 == pytest.approx(0.91, abs=0.1)
