"""The `memory` fit against its authors' package, on classic series and on real ticks."""

import json

import pytest
from harness import DATA, ROOT, needs_data, replay, tickfit, values
from test_daemon import live_payloads, replayed_payloads

OWN = ROOT / "tests/long_memory"
REFERENCE = DATA.parent / "reference/long-memory"
needs_reference = pytest.mark.skipif(not REFERENCE.is_dir(), reason="the Nile and tree-ring series are not there")
FAMILIES = {"gauss": "gaussian", "frank": "frank"}
ESTIMATORS = {"mpl": "likelihood", "irho": "spearman", "itau": "kendall"}


def memory(path, *flags, **options):
    settings = [word for key, value in options.items() for word in ("--set", f"memory.{key}={value}")]
    return replay(path, "--fit", "memory", "--window", "all", *flags, *settings)[0]


@pytest.mark.parametrize(
    ("expected", "name"),
    [
        (OWN / "ppmiss.json", "arfima_d010"),
        (OWN / "ppmiss.json", "arfima_d040"),
        *(
            pytest.param(REFERENCE / "expected.json", name, marks=needs_reference)
            for name in ("arfima_d020", "arfima_d030", "nile_min", "treering")
        ),
    ],
)
def test_the_papers_form_matches_ppmiss(tmp_path, expected, name):
    peer = json.loads(expected.read_text())["series"][name]["ppmiss"]
    series = [float(x) / peer["divisor"] for x in (expected.parent / f"{name}.csv").read_text().split()[1:]]
    path = tmp_path / "x.csv"
    path.write_text("x\n" + "\n".join(map(repr, series)))
    for fit in peer["fits"]:
        estimate = memory(
            path, "--curves", method="paper", copula=FAMILIES[fit["family"]], estimator=ESTIMATORS[fit["method"]]
        )
        # The package smooths the marginal for K1, which scales every lag alike.
        measured = estimate["curves"]["decay"]["measured"]
        slope = measured[0] / fit["theta"][0]
        assert slope == pytest.approx(peer["K1"][fit["family"]], rel=0.015)
        assert [each / slope for each in measured] == pytest.approx(fit["theta"], abs=1e-5)
        assert values(estimate)["d"] == pytest.approx(fit["d"], abs=0.002)


@needs_reference
def test_the_nile_and_tree_rings_have_long_memory():
    nile = memory(REFERENCE / "nile_min.csv")
    assert (nile["verdict"], round(values(nile)["d"], 3)) == ("long", 0.407)
    rings = memory(REFERENCE / "treering.csv")
    assert rings["verdict"] == "long"
    assert values(rings)["d_plain"] == pytest.approx(0.2041, abs=0.002)


def test_each_model_names_its_parameter_and_draws_its_decay():
    for model, name in {"arfima": "d", "fgn": "hurst", "ar1": "phi", "ma1": "theta"}.items():
        estimate = memory(OWN / "arfima_d040.csv", "--curves", model=model)
        assert estimate["params"][name]["low"] < values(estimate)[name] < estimate["params"][name]["high"]
        assert ("misfit" in estimate["flags"]) == (model in ("ar1", "ma1"))
        curve = estimate["curves"]["decay"]
        assert curve["lag"] == list(range(1, 25))
        assert curve["fitted"][0] == pytest.approx(curve["measured"][0], abs=0.05 if model != "ma1" else 0.2)


def test_a_copula_without_the_papers_form_is_refused():
    refusal = tickfit("replay", OWN / "arfima_d010.csv", "--fit", "memory", "--set", "memory.copula=frank", code=2)
    assert "memory.method=paper" in refusal.stderr


def test_live_equals_replay(bus, tmp_path):
    path = tmp_path / "path.csv"
    tickfit("simulate", "ou", "--ticks", 5000, "--price-step", 0.1, "-o", path)
    flags = ["--fit", "memory", "--transform", "abs-return", "--step", "1s", "--window", 1000, "--every", 100]
    expected = replayed_payloads(path, *flags)
    assert sum(b'"status":"ok"' in line for line in expected) > 30
    assert live_payloads(bus, [path], *flags) == expected


def sliding_verdicts(name, transform):
    estimates = replay(DATA / name, "--fit", "memory", "--transform", transform, "--every", 1000)
    return [each.get("verdict") for each in estimates if each["status"] != "warming"]


@needs_data
@pytest.mark.parametrize(
    "name", ["dukascopy-CADJPY-ticks.csv.gz", "taq-trades-XXX.csv.gz", "trades-ETF-AAA-BBB-20140917.csv.gz"]
)
def test_real_prices_wander_and_their_returns_have_no_long_memory(name):
    levels = sliding_verdicts(name, "level")
    assert levels.count("nonstationary") > 0.95 * len(levels) > 30
    returns = sliding_verdicts(name, "return")
    assert returns.count("long") + returns.count(None) < 0.05 * len(returns)


@needs_data
def test_real_volatility_has_long_memory():
    verdicts = sliding_verdicts("dukascopy-CADJPY-ticks.csv.gz", "abs-return")
    assert verdicts.count("long") > 0.7 * len(verdicts)


@needs_data
def test_a_log_volatility_does_not_wander_like_a_price():
    assert memory(DATA / "oxford-man-spx-rk.csv", "--transform", "log")["verdict"] == "long"


@needs_data
def test_quotes_that_flicker_still_get_an_answer():
    flags = ["--layout", "histdata", "--fit", "memory", "--transform", "return", "--every", 500]
    estimates = [each for each in replay(DATA / "histdata-EURUSD-ticks.csv", *flags) if each["n"] > 1000]
    assert len(estimates) > 30
    assert {each.get("verdict") for each in estimates} <= {"short", "antipersistent", "undecided"}
