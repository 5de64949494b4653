"""What goes wrong, sorted as the command sorts it."""

import warnings

_LEFT_OUT = " of symbols that no series uses"  # which the caller asked for


class UsageError(ValueError):
    """A bad setting or config: the command's exit code 2."""


class DataError(ValueError):
    """Input that cannot be read: the command's exit code 1."""


class DataWarning(UserWarning):
    """Rows or ticks were skipped, or the settings do not suit the input."""


def warn(lines: list[str]) -> None:
    """Warns at the line that called the public function that calls this."""
    unexpected = [line for line in lines if _LEFT_OUT not in line]
    if unexpected:
        warnings.warn("\n".join(unexpected), DataWarning, stacklevel=3)
