import pytest
from harness import Bus, tickfit


@pytest.fixture
def bus(tmp_path):
    made = Bus(tmp_path)
    yield made
    made.close()


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """6,000 one-second ticks with a half-life of 13.9 s."""
    path = tmp_path_factory.mktemp("simulated") / "ou.csv"
    tickfit("simulate", "ou", "--ticks", 6000, "--kappa", 0.05, "--price-step", 0.001, "-o", path)
    return path
