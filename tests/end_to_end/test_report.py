"""The reports of a backtest and of a scan for pairs, held to the CSV of the same run."""

import base64
import csv
import io
import json
import random
import re
import shlex
import subprocess
from datetime import UTC, datetime
from itertools import accumulate

import pytest
from browser import shows
from harness import START, TICKFIT, tickfit

pytestmark = pytest.mark.browser

SWEEP = ("--sweep", "window=250,2000", "--fit", "ou", "--every", 50)


def data_of(path):
    return json.loads(re.search(r'id="report">(.*?)</script>', path.read_text(), re.DOTALL)[1])


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def write_prices(path, prices, step=1):
    ticks = sorted((START + step * i, name, price) for name, each in prices.items() for i, price in enumerate(each))
    path.write_text("time,symbol,price\n" + "".join(f"{time},{name},{price:.4f}\n" for time, name, price in ticks))
    return path


def reverting(seed, count, mean, keep=0.9, noise=0.1):
    draw = random.Random(seed).gauss
    moves = accumulate((draw(0, noise) for _ in range(count)), lambda before, shock: keep * before + shock)
    return [mean + move for move in moves]


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """The report and the CSV of 130 symbols. S129 ends furthest from its mean, and S128 alone sets off a rule."""
    folder = tmp_path_factory.mktemp("crowd")
    prices = {f"S{n}": reverting(n, 900, 200 if n == 128 else 100, 0.8) for n in range(130)}
    prices["S129"][-8:] = [100 + i / 10 for i in range(8)]
    prices["S128"][-3:] = [200] * 3
    flags = ("--fit", "ou", "--window", 600, "--every", 10, "--alert", "dear: ou.mean > 150", "--format", "csv")
    done = tickfit("replay", write_prices(folder / "crowd.csv", prices), *flags, "--report", folder / "report.html")
    return folder / "report.html", rows_of(done.stdout), (folder / "crowd.csv", *flags)


def test_every_series_has_a_history_and_the_stretched_and_alerted_have_detail(browser, crowd, tmp_path):
    report, rows, arguments = crowd
    closing = {row["series"]: row for row in rows}
    by_stretch = sorted(closing, key=lambda name: -abs(float(closing[name]["ou_z"] or 0)))
    pages = {page["row"]["series"]: page for page in data_of(report)["pages"]}
    detailed = {name for name, page in pages.items() if page["samples"]["time"]}
    assert pages.keys() == closing.keys() and len(detailed) == 20
    assert detailed >= {"S128", *by_stretch[:12]} and "S128" not in by_stretch[:20]
    browser.driver.get(report.as_uri())
    assert "The other 110 have a coarser history" in "".join(browser.texts(".left-out li"))
    outlined = next(name for name in by_stretch if name not in detailed)
    for name in (by_stretch[0], outlined):
        browser.driver.get(f"{report.as_uri()}#series={name}")
        half_lives = [float(row["ou_half_life"]) for row in rows if row["series"] == name and row["ou_half_life"]]
        drawn = browser.drawn("half_life")[0]
        assert len(drawn) > 20 and drawn[-1] == pytest.approx(half_lives[-1], rel=1e-3)
        assert ("only its main histories" in browser.texts(".scope")[0]) == (name == outlined)
    tickfit("replay", *arguments, "--threads", 3, "--report", tmp_path / "again.html")
    assert (tmp_path / "again.html").read_bytes() == report.read_bytes()


def test_a_report_has_no_path_and_its_recipe_makes_it_again(browser, tmp_path):
    (home := tmp_path / "private").mkdir()
    ticks = write_prices(home / "my ticks.csv", {name: reverting(n, 900, 50) for n, name in enumerate("AB")}, 60)
    with ticks.open("a") as file:
        file.write("soon,A,1\n")
    (home / "splits.csv").write_text("date,symbol,ratio\n2020-01-01,A,2\n")
    (home / "mine.toml").write_text('time = "time"\nsymbol = "symbol"\nprice = "price"\n')
    (
        home / "desk.toml"
    ).write_text(f"""hours = "09:30-16:00"\nactions = "{home}/splits.csv"\nthreads = 2\nou.cost = 0.01
        [spreads."A-B"]\nlegs = ["A", "B"]\nweights = [1, -0.75]\n[[inputs]]\nfile = "{home}/absent.csv"\n""")
    flags = ["--zone", "America/New_York", "--from", "2026-01-01T09:45", "--horizon", "5m", "--bars=false"]
    flags += ["--layout", home / "mine.toml", "--alert", "wide: |ou.z| > 2", "--set", "density.bandwidth=0.1"]
    report = home / "report.html"
    tickfit("replay", ticks, "-c", home / "desk.toml", *flags, "-o", home / "out.csv", "--report", report)
    assert "private" not in report.read_text() and tmp_path.name not in report.read_text()
    browser.driver.get(report.as_uri())
    assert any(line.startswith("my ticks.csv:1802: ") for line in browser.texts(".facts li"))
    command, *texts = browser.texts(".recipe pre")
    (away := tmp_path / "away").mkdir()
    for name, text in zip(browser.texts(".recipe .note")[1:], texts, strict=True):
        (away / name).write_text(text)
    for name in ("my ticks.csv", "splits.csv"):
        (away / name).write_bytes((home / name).read_bytes())
    subprocess.run([TICKFIT, *shlex.split(command)[1:], "-o", "out.csv"], cwd=away, check=True, capture_output=True)
    assert (away / "out.csv").read_text() == (home / "out.csv").read_text()
    assert data_of(away / "report.html")["scores"] == data_of(report)["scores"]


def test_a_sweep_from_a_pipe_shows_its_best_setting(browser, simulated, tmp_path):
    report, scores = tmp_path / "report.html", tmp_path / "scores.csv"
    outputs = ("--format", "csv", "--report", report, "--scores", scores)
    rows = rows_of(tickfit("replay", "-", *SWEEP, *outputs, stdin=simulated.read_bytes()).stdout)
    best = rows_of(scores.read_text())[0]
    assert best["sweep_window"] == "2000"
    browser.driver.get(report.as_uri())
    assert browser.texts(".answer")[0].startswith("The best of 2 settings is window=2000")
    assert browser.texts(".scores td.series")[0] == "1. window=2000"
    overall = browser.texts(".scores tbody td:nth-child(3) .note")[0].split(" to ")
    assert shows(overall[0], float(best["overall_low"])) and shows(overall[1], float(best["overall_high"]))
    browser.click("td a", "SIM")
    wanted = [float(row["ou_half_life"]) for row in rows if row["sweep_window"] == "2000" and row["ou_half_life"]]
    assert browser.drawn("half_life")[0][-20:] == pytest.approx(wanted[-20:], rel=1e-3)


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (("--sweep", "window=10m,4h"), "with window=4h the window of 14,400 samples never fills"),
        (("--window", "all"), "a window of all samples is solved only at the end"),
        (("--from", "2030-01-01"), "no tick is left by --from 2030-01-01: the input runs from 2026-01-01T00:00:00Z to"),
        (("--fit", "density"), "no fit forecasts"),
    ],
)
def test_absent_scores_have_their_true_reason(browser, simulated, tmp_path, flags, reason):
    done = tickfit("replay", simulated, *flags, "--scores", "-", "--report", tmp_path / "report.html")
    browser.driver.get((tmp_path / "report.html").as_uri())
    assert f"scores: none, since {reason}" in done.stdout
    assert f"None, since {reason}" in browser.texts("main")[0]


def test_the_input_card_counts_each_tick_once_and_names_what_has_no_sample(browser, tmp_path):
    prices = {f"S{n}": [5 + n] * 100 for n in range(20)} | {"LONG": [9] * 200, "NEG": [-1] * 50}
    path = write_prices(tmp_path / "ticks.csv", prices)
    with path.open("a") as file:
        file.write(f"{START + 200},BLANK,\n")
    flags = (
        "--hours",
        "10:00-10:01",
        "--zone",
        "UTC",
        "--transform",
        "log",
        "--spread",
        "P=S0,S1",
        "--spread",
        "Q=S0,GONE",
    )
    done = tickfit("replay", path, *flags, "--format", "csv", "--report", tmp_path / "report.html")
    closed = sum(max(0, len(each) - 61) for name, each in prices.items() if name != "NEG")
    series = {row["series"] for row in rows_of(done.stdout)}
    browser.driver.get((tmp_path / "report.html").as_uri())
    card = "\n".join(browser.texts(".facts li"))
    for text in (card, done.stderr):
        assert f"2,250 ticks, {len(series)} series" in text and len(series) == 22
        assert f"{closed} outside trading hours" in text and "50 at or below zero" in text
        assert "no sample of BLANK, NEG: " in text and "its leg GONE is not in the input" in text
    first, last = (f"{datetime.fromtimestamp(START + second, UTC):%F %T}" for second in (0, 199))
    assert f"from {first} to {last} UTC" in card


def test_the_pairs_report_shows_what_the_scan_prints(browser, tmp_path):
    prices = {f"W{n}": reverting(n, 3000, 100, keep=1, noise=0.3) for n in range(5)}
    prices["<b>TWIN"] = [1.5 * leg + rest for leg, rest in zip(prices["W0"], reverting(9, 3000, 0), strict=True)]
    path, report = write_prices(tmp_path / "universe.csv", prices), tmp_path / "pairs.html"
    scan = tickfit("pairs", path, "--window", 1500, "--format", "csv")
    walk = tickfit("pairs", path, "--window", 1500, "--walk-forward", 400, "--report", report)
    rows = rows_of(scan.stdout)
    browser.driver.get(report.as_uri())
    assert browser.texts(".ranked td:first-child") == [f"{i}. {r['a']} and {r['b']}" for i, r in enumerate(rows, 1)]
    for place, column in [(3, "hedge"), (7, "z")]:
        cells = browser.texts(f".ranked td:nth-child({place})")
        assert all(shows(text, float(row[column])) for text, row in zip(cells, rows, strict=True))
    assert browser.texts(".answer") == [scan.stderr.splitlines()[-1], walk.stdout.splitlines()[-1]]
    assert "Tested 15 pairs" in browser.texts("main")[0] and tmp_path.name not in report.read_text()
    best = rows[0]
    spread = [a - float(best["hedge"]) * b for a, b in zip(prices[best["a"]], prices[best["b"]], strict=True)][-1500:]
    drawn, *levels = browser.drawn(browser.texts("figure h3")[0])
    mean, low, high = (line[0] for line in levels)
    assert len(drawn) < 1500 and [min(drawn), max(drawn)] == pytest.approx([min(spread), max(spread)], abs=1e-3)
    assert mean == pytest.approx(float(best["mean"])) == (low + high) / 2 and low < mean
    assert "would replace an input" in tickfit("pairs", path, "--report", path, code=2).stderr
    assert "would replace the file of" in tickfit("pairs", path, "--emit", report, "--report", report, code=2).stderr


def test_it_prints_whole_on_a4(browser, crowd):
    # The page's own listener comes first, so this one sees what goes to the printer.
    watch = """addEventListener("beforeprint", () => { window.printed = {
        names: [...document.querySelectorAll(".series-table td.series")].map(e => e.textContent),
        widest: Math.max(...[...document.querySelectorAll("canvas, table")].map(e => e.getBoundingClientRect().right)),
        charts: [...document.querySelectorAll("figure:not(.empty) canvas")].map(e =>
            [Chart.getChart(e).width, e.parentElement.clientWidth]),
        colours: [...document.querySelectorAll(".legend i")].map(e => getComputedStyle(e).printColorAdjust),
        theme: document.documentElement.dataset.theme}; })"""

    def printed():
        pdf = base64.b64decode(browser.driver.execute_cdp_cmd("Page.printToPDF", {"preferCSSPageSize": True})["data"])
        width, height = map(float, re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", pdf).groups())
        assert (width, height) == pytest.approx((595, 842), abs=1)
        seen = browser.run("return printed")
        assert seen["widest"] <= 186 / 25.4 * 96 and seen["theme"] == "light"
        return seen

    report, rows, _ = crowd
    browser.driver.get(report.as_uri())
    browser.run(watch + '; document.documentElement.dataset.theme = "dark"')
    assert sorted(printed()["names"]) == sorted({row["series"] for row in rows})
    assert len(browser.names()) == 100 and browser.run("return document.documentElement.dataset.theme") == "dark"
    browser.run('location.hash = "series=S129"')
    browser.drawn("Samples")
    seen = printed()
    assert len(seen["charts"]) > 5 and all(abs(chart - frame) <= 1 for chart, frame in seen["charts"])
    assert set(seen["colours"]) == {"exact"}
