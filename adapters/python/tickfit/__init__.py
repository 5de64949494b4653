"""Mean reversion, volatility, roughness, long memory and densities from ticks, by the engine of the tickfit command."""

from tickfit._backtest import Backtest, backtest, replay
from tickfit._core import version as __version__
from tickfit._errors import DataError, DataWarning, UsageError
from tickfit._estimates import Engine, Estimate, Quantity, density, fit, joint_density
from tickfit._pairs import pairs

__all__ = [
    "Backtest",
    "DataError",
    "DataWarning",
    "Engine",
    "Estimate",
    "Quantity",
    "UsageError",
    "__version__",
    "backtest",
    "density",
    "fit",
    "joint_density",
    "pairs",
    "replay",
]
