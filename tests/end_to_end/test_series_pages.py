"""What a series' page says, held to the input and to what `replay` prints."""

import csv
import datetime
import io
import itertools
import math
import random
import re
import statistics

import pytest
from browser import serve, shows
from harness import START, tickfit, wait_for

pytestmark = pytest.mark.browser


def write_prices(path, rows):
    with path.open("w") as file:
        csv.writer(file).writerows([("time", "symbol", "price"), *rows])
    return path


def open_report(browser, path, series, *flags):
    """Opens a series' page in the report of a replay, and gives that series' rows of the CSV."""
    report = path.with_name(f"report-{len(list(path.parent.glob('*.html')))}.html")
    table = tickfit("replay", path, *flags, "--format", "csv", "--report", report).stdout
    browser.driver.get(report.as_uri())
    browser.click("td a", series)
    wait_for(lambda: browser.texts(".definition"))
    return [row for row in csv.DictReader(io.StringIO(table)) if row["series"] == series]


def lines_of(browser, title):
    """The points of each line of a chart."""
    browser.drawn(title)
    script = """const head = [...document.querySelectorAll("figure h3")].find(e => e.textContent == arguments[0]);
        const lines = Chart.getChart(head.closest("figure").querySelector("canvas")).data.datasets;
        return lines.map(line => line.data.filter(({y}) => Number.isFinite(y)).map(({x, y}) => [x, y]));"""
    return browser.run(script, title)


def by_title(browser, outer, title, part):
    script = """const [outer, title, part] = arguments;
        const texts = e => [title, part].map(selector => e.querySelector(selector)?.textContent);
        return [...document.querySelectorAll(outer)].map(texts);"""
    return dict(browser.run(script, outer, title, part))


def captions(browser):
    return by_title(browser, "figure", "h3", "p")


def tile_notes(browser):
    return by_title(browser, ".tile", ".label", ".note")


@pytest.fixture(scope="module")
def legs(tmp_path_factory):
    """GOLD is 1.5 MINER less 0.5 OIL, and a deviation that reverts."""
    draw, rows = random.Random(1), []
    miner, oil, deviation = 100.0, 80.0, 0.0
    for second in range(1500):
        miner, oil = miner + draw.gauss(0, 0.1), oil + draw.gauss(0, 0.1)
        deviation = 0.85 * deviation + draw.gauss(0, 0.05)
        prices = {"GOLD": 1.5 * miner - 0.5 * oil + deviation, "MINER": miner, "OIL": oil}
        rows += [(START + second, name, round(price, 4)) for name, price in prices.items()]
    return write_prices(tmp_path_factory.mktemp("legs") / "legs.csv", rows)


def test_a_spread_shows_its_equation_ratios_and_entry_levels(bus, browser, legs):
    flags = ("--spread", "BASKET=GOLD,MINER,OIL", "--set", "ou.cost=0.02", "--window", 1000, "--every", 100)
    daemon, estimates = serve(bus, legs, *flags, "--stale-after", "1h")
    estimate = estimates["BASKET", "ou"]
    browser.driver.get(daemon.http)
    browser.click("td a", "BASKET")
    (equation,) = wait_for(lambda: browser.texts(".definition"))
    miner, oil = re.fullmatch(r"X = GOLD − (\S+) × MINER \+ (\S+) × OIL", equation).groups()
    assert shows(miner, estimate["hedge"]["ratios"]["MINER"]) and shows(oil, -estimate["hedge"]["ratios"]["OIL"])
    assert "--set ou.cost=0.02" in browser.texts(".series-head .settings")[0]
    flat_lines = sorted(line[0] for line in browser.drawn("Samples") if len(set(line)) == 1)
    assert flat_lines == [estimate["params"][name]["value"] for name in ("entry_low", "mean", "entry_high")]

    rows = open_report(browser, legs, "BASKET", *flags)
    for line, end in zip(browser.drawn("Hedge ratio of OIL"), ("", "_low", "_high"), strict=True):
        column = [row[f"hedge_ratio_2{end}"] for row in rows]
        assert line == pytest.approx([float(cell) for cell in column if cell], abs=0.005)


def test_given_weights_and_a_group_name_their_legs(browser, legs):
    config = legs.with_name("desk.toml")
    config.write_text('[spreads.SHORT]\nlegs = ["GOLD", "MINER"]\nweights = [-2, 3]\ntransform = "log"\n')
    (*_, last) = open_report(browser, legs, "TRIO", "-c", config, "--group", "TRIO=GOLD,MINER,OIL", "--every", 300)
    browser.click("button", "Show")
    said, values = captions(browser), by_title(browser, "figure", "h3", ".reading")
    assert said["drift_1_3"].startswith("Pull of OIL on GOLD") and said["drift_2_1"].startswith("Pull of GOLD on MINER")
    assert said["drift_2_2"].startswith("Pull of MINER on itself") and "MINER and OIL" in said["noise_2_3"]
    assert shows(values["drift_1_2"], float(last["linear_drift_1_2"]))
    assert not any("leg " in text for text in said.values())
    browser.click("a", "← All series")
    browser.click("td a", "SHORT")
    wait_for(lambda: browser.texts(".definition") == ["X = −2 × ln(GOLD) + 3 × ln(MINER)"])


@pytest.mark.parametrize("hurst", [0.3, 0.7])
def test_the_fractional_drift_line_is_the_mean_step_of_a_simulation(browser, tmp_path, hurst):
    path = tmp_path / "fou.csv"
    flags = ("--hurst", hurst, "--kappa", 0.02, "--sigma", 0.1, "--price-step", 0.0001, "--ticks", 40_000)
    tickfit("simulate", "fou", *flags, "-o", path)
    prices = [float(row["price"]) for row in csv.DictReader(path.open())]
    steps = [after - before for before, after in itertools.pairwise(prices)]
    measured = statistics.linear_regression(prices[:-1], steps).slope
    assert not 0.3 < measured / -0.02 < 3, "kappa itself would be far off"
    open_report(browser, path, "SIM", "--fit", "fou,transition", "--window", "all")
    model = lines_of(browser, "Drift")[0]
    assert statistics.linear_regression(*zip(*model, strict=True)).slope == pytest.approx(measured, rel=0.1)
    assert "ounce" not in captions(browser)["Drift"]
    (mean,) = [line[0] for line in browser.drawn("Samples") if len(line) == 2]
    assert mean == pytest.approx(statistics.mean(prices), abs=0.01)
    assert "With --window all there is one solve" in browser.texts(".fit-state")[0]


def test_volatility_is_held_against_what_happened(browser, tmp_path):
    """Half-hour bars for 30 days, three times as wild in New York's 09:30-10:00 as later, and with a beta of 2."""
    draw, rows, market, stock = random.Random(2), [], 0.0, 0.0
    for day in range(30):
        for bar in range(14):
            size = 0.003 if bar == 1 else 0.001
            move = draw.gauss(0, size)
            market, stock = market + move, stock + 2 * move + draw.gauss(0, size)
            time = 1767623400 + 86400 * day + 1800 * bar  # from 2026-01-05 09:30 in New York
            rows += [(time, "INDEX", 100 * math.exp(market)), (time, "STOCK", 50 * math.exp(stock))]
    hours = ("--hours", "09:30-16:00", "--hours-zone", "America/New_York", "--days", "mon-sun")
    flags = ("--fit", "volatility", "--set", "volatility.benchmark=INDEX", "--step", "30m", "--bars", *hours)
    table = open_report(browser, write_prices(tmp_path / "bars.csv", rows), "STOCK", *flags)

    judged = [
        (100 * float(now["volatility_next"]), 100 * math.log(float(then["last"]) / float(now["last"])), now)
        for now, then in itertools.pairwise(table)
        if now["volatility_next"] and now["as_of"][:10] == then["as_of"][:10] and now["as_of"] != then["as_of"]
    ]
    forecast, realised = browser.drawn("Volatility: forecast and realised")
    assert forecast == pytest.approx([each[0] for each in judged], rel=0.001)
    assert statistics.mean(realised) == pytest.approx(statistics.pstdev(each[1] for each in judged), rel=0.1)
    wild = [r for _, r, now in judged if not float(now["volatility_q01"]) <= r / 100 <= float(now["volatility_q99"])]
    assert browser.drawn("Returns against their forecast")[0] == pytest.approx(wild, abs=0.001)
    readings = by_title(browser, "figure", "h3", ".reading")
    assert readings["Returns against their forecast"] == f"{len(wild)} of {len(judged)} outside"
    profile = lines_of(browser, "Volatility by time of day")[0]
    assert max(profile, key=lambda point: point[1])[0] == 9.5
    assert shows(by_title(browser, ".tile", ".label", ".value")["Beta to INDEX"], float(table[-1]["volatility_beta"]))
    assert "--hours 09:30-16:00 --hours-zone America/New_York" in browser.texts(".series-head .settings")[0]
    assert "INDEX" in captions(browser)["beta"]


def test_a_trading_day_of_a_market_that_shuts_only_for_weekends_has_24_hours(browser, tmp_path):
    draw, monday = random.Random(4), 1767571200
    hours = [hour for hour in range(4 * 168) if hour % 168 < 120]
    levels = list(itertools.accumulate(draw.gauss(0, 0.001) for _ in hours))
    rows = [(monday + 3600 * hour, "FX", math.exp(level)) for hour, level in zip(hours, levels, strict=True)]
    flags = ("--fit", "volatility", "--set", "volatility.horizon=1d", "--step", "1h", "--bars")
    open_report(browser, write_prices(tmp_path / "hours.csv", rows), "FX", *flags)
    outside, inside, *_ = lines_of(browser, "Returns against their forecast")
    assert max(outside + inside)[1] == pytest.approx(100 * (levels[-1] - levels[-25]), abs=0.001)


def test_a_missing_number_has_its_own_reason(browser, tmp_path):
    draw, rows, walk = random.Random(3), [], 100.0
    for day in range(300):
        walk += draw.gauss(0, 1)
        rows += [(START + 86400 * day, "FLAT", 7), (START + 86400 * day, "WALK", walk)]
    path = write_prices(tmp_path / "daily.csv", rows)

    open_report(browser, path, "FLAT", "--bars")
    assert tile_notes(browser)["Half-life"] == "Every sample in the window is the same"
    assert captions(browser)["Volatility: forecast and realised"] == "The price has not moved."
    assert browser.texts(".remarks") == ["The window of 1,000 samples is not full: the data has only 300."]
    browser.click("a", "← All series")
    browser.click("td a", "WALK")
    wait_for(lambda: tile_notes(browser).get("z-score") == "Given only while reversion is shown")

    open_report(browser, path, "WALK", "--bars", "--window", 100)
    assert tile_notes(browser)["Half-life"] == "A window of under 250 bars gets no verdict"
    assert captions(browser)["Density of the level"] == "It needs a --window of 250 samples or more."
    assert "ticks" not in browser.texts(".fit-state")[0]


def test_drift_shows_its_formula_and_its_own_short_window(browser, tmp_path):
    path = tmp_path / "slow.csv"
    tickfit("simulate", "ou", "--kappa", 0.01, "--mean", 0, "--sigma", 1, "--ticks", 400, "-o", path)
    options = ("formula=-theta*x", "bounds=theta=0.005..0.03", "hurst=0.5", "sigma=1")
    flags = [part for option in options for part in ("--set", f"drift.{option}")]
    (row,) = open_report(browser, path, "SIM", "--fit", "drift", "--window", "all", *flags)
    assert "short_window" in row["drift_flags"]
    assert browser.texts(".model")[0].startswith("dX = (-theta*x) dt + sigma dB")
    printed = tickfit("replay", path, "--fit", "drift", "--window", "all", *flags, "--format", "table").stdout
    assert "short_window (SIM): the window is under 20 relaxation times" in printed
    assert any("short window: the window is under 20 relaxation times" in each for each in browser.texts(".caveats li"))


@pytest.fixture(scope="module")
def closes(tmp_path_factory):
    """Twelve years of weekday closes of six random walks."""
    draw, first = random.Random(5), datetime.date(2010, 1, 4)
    dates = [first + datetime.timedelta(day) for day in range(4200) if day % 7 < 5]
    walks = {name: list(itertools.accumulate(draw.gauss(0, 0.01) for _ in dates)) for name in "ABCDEF"}
    rows = [(date, name, 100 * math.exp(walk[i])) for i, date in enumerate(dates) for name, walk in walks.items()]
    return write_prices(tmp_path_factory.mktemp("closes") / "closes.csv", rows)


@pytest.mark.parametrize("window, spacing", [(1000, 1), (2000, 2)])
def test_a_long_history_keeps_the_forecasts_of_its_window(browser, closes, window, spacing):
    table = open_report(browser, closes, "A", "--symbols", "A", "--window", window)
    by_time = {1000 * datetime.datetime.fromisoformat(row["as_of"]).timestamp(): row for row in table}
    times, forecasts = zip(*lines_of(browser, "Volatility: forecast and realised")[0], strict=True)
    assert list(times) in [list(by_time)[first - window : -1 : spacing] for first in range(spacing)]
    assert forecasts == pytest.approx([100 * float(by_time[time]["volatility_next"]) for time in times], rel=0.001)
    assert ("evenly spaced" in captions(browser)["Samples"]) == (spacing > 1)
    if spacing == 1:
        ends = [float(row["transition_q99"]) for row in table[-1000:] if row["as_of"] < table[-1]["as_of"]]
        assert browser.drawn("Samples")[-1][-900:] == pytest.approx(ends[-900:], abs=0.01)


@pytest.mark.parametrize(
    "clock", [(), ("--zone", "America/New_York"), ("--hours", "09:30-16:00", "--zone", "Asia/Tokyo")]
)
def test_an_alert_of_a_daily_series_has_the_date_of_its_session(browser, closes, clock):
    flags = ("--symbols", "A", "--fit", "ou", "--alert", "high: ou.window_z > 1", "--mute", "reversion", *clock)
    table = open_report(browser, closes, "A", *flags)
    above = [(row["as_of"][:10], float(row["ou_window_z"]) > 1) for row in table if row["ou_window_z"]]
    newest = [date for (_, was), (date, now) in itertools.pairwise(above) if now and not was][-1]
    assert f"high alert on{newest}" in browser.texts(".changes .head")
    browser.click("a", "← All series")
    wait_for(lambda: f"Ahigh on{newest}" in browser.texts(".alerts .head"))
    assert re.search(rf"^{newest} +A +high +on", tickfit("replay", closes, *flags, "--format", "table").stdout, re.M)


def test_watch_dates_an_alert_by_its_session(bus, closes):
    flags = ("--symbols", "A", "--fit", "ou", "--alert", "known: ou.realized_vol > 0", "--mute", "reversion")
    flags += ("--step", "session", "--hours-zone", "America/New_York")
    rows = csv.DictReader(io.StringIO(tickfit("replay", closes, *flags, "--format", "csv").stdout))
    first = next(row["as_of"][:10] for row in rows if row["ou_realized_vol"])
    daemon = bus.daemon("--history", closes, *flags)
    watch = ("watch", "--connect", daemon.endpoint, "--for", "500ms", "--format", "table")
    wait_for(lambda: re.search(rf"^{first} +A +known +on", tickfit(*watch).stdout, re.M))


def test_the_overview_ranks_as_the_terminal_does(browser, closes):
    report = closes.with_name("ranked.html")
    printed = tickfit("replay", closes, "--fit", "ou", "--format", "table", "--report", report).stdout
    lines = re.findall(r"^([A-F]) +no_evidence +(\S+) +\S+ +(\S+)", printed, re.M)
    browser.driver.get(report.as_uri())
    assert wait_for(browser.names) == [name for name, *_ in lines] != sorted("ABCDEF")
    for name, z, p_value in lines:
        assert browser.column("z")[name].replace("−", "-") == z
        assert float(browser.column("p-value")[name]) == float(p_value)


def test_the_terminal_says_nothing_twice(closes):
    for symbols in ("A", "A,B,C,D,E"):
        flags = ("--symbols", symbols, "--spread", "AB=A,B", "--window", 100, "--fit", "ou", "--format", "table")
        printed = tickfit("replay", closes, *flags)
        assert printed.stdout.count("under 250 bars") == printed.stderr.count("--window 100") == 1
