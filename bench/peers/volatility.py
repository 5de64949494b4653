"""Judge the volatility forecast out of sample, beside EWMA(0.94) and the GARCH and GJR of `arch`.

Usage: volatility.py TICKFIT FILE.toml   Prints the tables of docs/volatility.md.
Each `[[study]]` of the file has a `kind`, the `flags` of a replay, and the `window` that the rivals are fitted on.
It needs the environment in volatility.yml, since `arch` wants an older pandas than the other peers.
"""

import io
import json
import resource
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from arch import arch_model
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
RIVALS = ("EWMA", "GARCH", "GJR")
FITS = ("volatility", "transition")
PARTS = ("opening_hour", "middle", "closing_hour", "overnight")
REFITS_PER_WINDOW = 4


@dataclass
class Tally:
    """Of one kind of data."""

    leads: list[list[float]] = field(default_factory=list)  # each series' QLIKE of the rivals, less ours
    forecasts: int = 0
    hits: dict[str, Array] = field(default_factory=lambda: {fit: np.zeros(3) for fit in FITS})  # low, high, all
    breaches: dict[tuple[str, str], Array] = field(default_factory=lambda: defaultdict(lambda: np.zeros(2)))
    own_seconds: float = 0
    own_rows: int = 0
    garch_seconds: float = 0
    refits: int = 0


def ewma(returns: Array) -> Array:
    squares = pd.Series(returns**2).ewm(alpha=0.06, adjust=False).mean().shift()
    return np.asarray(squares, dtype=np.float64)


def garch(returns: Array, window: int, asymmetry: int) -> Array:
    """Each return's variance, by the model fitted on a window that ended before it."""
    scale = returns[:window].std()
    variances = np.full(len(returns), np.nan)
    stride = window // REFITS_PER_WINDOW
    for start in range(window, len(returns), stride):
        model = arch_model(returns[start - window : start + stride] / scale, mean="Zero", o=asymmetry, rescale=False)
        fitted = model.fit(last_obs=window, disp="off", show_warning=False)
        ahead = fitted.forecast(start=window - 1, reindex=False).variance.to_numpy()[:-1, 0]
        variances[start : start + len(ahead)] = ahead * scale**2
    return variances


def judge(rows: pd.DataFrame, window: int, tally: Tally, *, is_daily: bool) -> None:
    """Nights and other breaks are left out of the losses, since the rivals know none."""
    after = rows.shift(-1)
    gaps = after["as_of"] - rows["as_of"]
    steps = (gaps.notna() if is_daily else gaps == gaps.median()) & rows["volatility_next"].notna()
    rows, prices = rows[steps], after["last"][steps]
    if len(rows) < window + window // REFITS_PER_WINDOW:
        return
    returns = np.log(prices / rows["last"]).to_numpy()
    started = time.process_time()
    symmetric = garch(returns, window, 0)
    tally.garch_seconds += time.process_time() - started
    tally.refits += len(range(window, len(returns), window // REFITS_PER_WINDOW))
    floor = 1e-3 * np.mean(returns[:window] ** 2)  # A long standstill takes the rivals' variances to zero.
    rivals = [np.maximum(each, floor) for each in (ewma(returns), symmetric, garch(returns, window, 1))]
    forecasts = [rows["volatility_next"].to_numpy() ** 2, *rivals]
    ours, *theirs = (float(np.mean((returns**2 / each + np.log(each))[window:])) for each in forecasts)
    tally.leads.append([each - ours for each in theirs])
    tally.forecasts += len(returns) - window
    for fit, outcome in zip(FITS, (returns, prices.to_numpy()), strict=True):
        low, high = (rows[f"{fit}_{name}"].to_numpy() for name in ("q01", "q99"))
        tally.hits[fit] += [np.sum(outcome < low), np.sum(outcome > high), np.sum(np.isfinite(low))]


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_study(tickfit: str, flags: list[str], window: int, tally: Tally, *, is_daily: bool) -> None:
    replay = [tickfit, "replay", *flags, "--threads", "1", "--every", "1", "--format", "csv"]
    started = seconds_of_children()
    subprocess.run([*replay, "--fit", "volatility", "--columns", "volatility_next"], check=True, capture_output=True)
    tally.own_seconds += seconds_of_children() - started
    with tempfile.TemporaryDirectory() as scratch:
        scores = Path(scratch) / "scores.json"
        columns = "as_of,last,volatility_next,*_q01,*_q99"
        command = [*replay, "--fit", ",".join(FITS), "--columns", columns, "--scores", str(scores)]
        table = pd.read_csv(io.BytesIO(subprocess.run(command, check=True, capture_output=True).stdout))
        for each in json.loads(scores.read_text())["rows"][0]["breaches"]:
            tally.breaches[each["fit"], each["part"]] += [each["share"] * each["forecasts"], each["forecasts"]]
    tally.own_rows += len(table)
    table["as_of"] = pd.to_datetime(table["as_of"], format="ISO8601")
    for _, rows in table.drop_duplicates(["series", "as_of"]).groupby("series"):
        judge(rows, window, tally, is_daily=is_daily)


def print_rows(header: list[str], rows: list[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |")
    print()


def loss_row(kind: str, tally: Tally) -> list[str]:
    leads = np.array(tally.leads)
    cells = [f"{np.median(each):.3f} ({np.sum(each > 0)})" for each in leads.T]
    own, refit = tally.own_seconds / tally.own_rows, tally.garch_seconds / tally.refits
    return [kind, str(len(leads)), f"{tally.forecasts:,}", *cells, f"{1e6 * own:.1f} µs", f"{1e3 * refit:.0f} ms"]


def calibration_row(kind: str, fit: str, tally: Tally) -> list[str]:
    low, high, count = tally.hits[fit]
    parts = (tally.breaches[fit, part] for part in PARTS)
    cells = [f"{out / among:.1%} of {among:,.0f}" if among else "-" for out, among in parts]
    return [kind, f"`{fit}`", f"{low / count:.2%}", f"{high / count:.2%}", *cells]


def main(tickfit: str, plan: Path) -> None:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for study in tomllib.loads(plan.read_text())["study"]:
        kind = study["kind"]
        run_study(tickfit, study["flags"], study["window"], tallies[kind], is_daily=kind == "Daily")
    print_rows(
        ["Data", "Series", "Forecasts", *RIVALS, "Our forecast", "A GARCH refit"],
        [loss_row(*each) for each in tallies.items()],
    )
    print_rows(
        ["Data", "Fit", "Below `q01`", "Above `q99`", *(part.replace("_", " ").capitalize() for part in PARTS)],
        [calibration_row(kind, fit, tally) for kind, tally in tallies.items() for fit in FITS],
    )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
