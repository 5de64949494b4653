"""The dashboard and the report, in headless Chromium."""

import contextlib
import csv
import io
import json
import os
import shutil
import signal
import urllib.request
from urllib.parse import urlsplit

import pytest
from harness import PATIENCE, START, free_endpoint, replay, tickfit, wait_for
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service

pytestmark = pytest.mark.browser

HOSTILE = ["<img src=x onerror=alert(1)>", "=1+1", 'a"b', "../x", "</script><!--", "a+b &#%41", "__proto__"]
RATES = {"FAST": 0.1, "MID": 0.05, "SLOW": 0.03}
FITS = ("--fit", "density,transition,ou,hurst,memory", "--every", 100)
CURVES = ["Density of the level", "Transition density", "Next sample", "Drift", "Diffusion", "Roughness"]


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def run(self, script, *args):
        return self.driver.execute_script(script, *args)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def click(self, selector, text):
        script = """const [selector, text] = arguments;
            const found = [...document.querySelectorAll(selector)].find(e => e.textContent.startsWith(text));
            found?.scrollIntoView({block: "center"});
            return found;"""

        def clicked():
            with contextlib.suppress(StaleElementReferenceException):  # an update may redraw it first
                wait_for(lambda: self.run(script, selector, text)).click()
                return True

        wait_for(clicked)

    def names(self):
        return self.texts(".series-table td.series")

    def column(self, name, part=".value"):
        return dict(zip(self.names(), self.texts(f"td.{name} {part}"), strict=True))

    def drawn(self, title):
        """The heights of each line of a chart, once it is there."""
        script = """const titles = [...document.querySelectorAll("figure:not(.empty) h3")];
            const canvas = titles.find(e => e.textContent == arguments[0])?.closest("figure").querySelector("canvas");
            const lines = canvas && Chart.getChart(canvas).data.datasets;
            return lines?.map(line => line.data.map(point => point.y).filter(Number.isFinite));"""
        return wait_for(lambda: self.run(script, title))

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    quiet = ["disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"]
    for flag in ["headless", "disable-gpu", "no-first-run", "window-size=1400,1000", *quiet]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield Browser(driver)


@pytest.fixture
def browser(bus, chromium):
    """It leaves the page before the daemon ends, and fails the test on anything in the console."""
    yield chromium
    chromium.driver.get("about:blank")
    assert chromium.errors() == []


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    """Three reverting symbols, a random walk, a flat one, and the hostile names, which are still warming."""
    rows = []
    models = {name: ("ou", "--kappa", kappa) for name, kappa in RATES.items()} | {"WALK": ("random-walk",)}
    for seed, (name, model) in enumerate(models.items()):
        lines = tickfit("simulate", *model, "--ticks", 4002, "--seed", seed, "--price-step", 0.001).stdout.splitlines()
        rows += [(START + second, name, line.split(",")[2]) for second, line in enumerate(lines[1:])]
    rows += [(START + second, "FLAT", 7) for second in range(3500, 4002)]
    rows += [(START + second, name, second % 7) for name in HOSTILE for second in range(3890, 4002)]
    path = tmp_path_factory.mktemp("market") / "market.csv"
    with path.open("w") as file:
        csv.writer(file).writerows([("time", "symbol", "price"), *sorted(rows)])
    return path


def serve(bus, path, *flags, http="127.0.0.1:*"):
    """A daemon that has had the whole file, and its last estimates as the bus gave them."""
    feed = free_endpoint()
    daemon = bus.daemon("--feed", feed, "--http", http, *flags)
    reader = bus.reader(daemon)
    bus.start("publish", path, "--bind", feed, "--speed", "max").finish()
    reader.status(lambda status: status["ticks"] == len(path.read_text().splitlines()) - 1)
    return daemon, {(each["series"], each["fit"]): each for each in reader.estimates()}


def shows(text, number):
    """Whether the text is the number, rounded to the digits that it has, and has at least two."""
    digits = text.split()[0].replace("−", "-")
    error = 10 ** -len(digits.partition(".")[2]) / 2
    return abs(float(digits) - number) <= 1.001 * error and error <= max(abs(number), 1) / 10


def check_overview(browser, estimates):
    wait_for(lambda: sorted(browser.names()) == sorted({series for series, _ in estimates}))
    columns = {"half-life": "ou.half_life", "z": "ou.z", "volatility": "ou.realized_vol", "hurst": "hurst.hurst"}
    for column, source in columns.items():
        fit, parameter = source.split(".")
        for name in RATES:
            number = estimates[name, fit]["params"][parameter]
            low, high = browser.column(column, ".note")[name].split(" to ")
            assert shows(browser.column(column)[name], number["value"]), column
            assert shows(low, number["low"]) and shows(high, number["high"]), column
    states, reasons = browser.column("state", ".badge:first-child"), browser.column("state", ".note")
    assert [states[name] for name in ("FAST", "WALK", "FLAT", "=1+1")] == [
        "reverting",
        "no evidence",
        "flat",
        "warming",
    ]
    assert reasons["FLAT"] == "Every sample in the window is the same" and "begin at 250 samples" in reasons["=1+1"]
    assert "FAST" in browser.texts(".alerts .events a")

    browser.click("th button", "Half-life")
    assert browser.names()[:3] == ["FAST", "MID", "SLOW"]
    browser.click("th button", "Half-life")
    assert browser.names()[:3] == ["SLOW", "MID", "FAST"]
    search = browser.driver.find_element("name", "search")
    search.send_keys("fl")
    assert browser.names() == ["FLAT"]
    search.send_keys("\b\b")
    browser.click("button", "Reverting")
    assert browser.names() == ["SLOW", "MID", "FAST"]
    browser.click("button", "All")


def check_series_pages(browser, estimates, prices):
    browser.click("td a", "MID")
    assert prices in browser.drawn("Samples")
    half_life = estimates["MID", "ou"]["params"]["half_life"]
    lasts = [line[-1] for line in browser.drawn("half_life")]
    assert lasts == pytest.approx([half_life[part] for part in ("value", "low", "high")], rel=0.005)
    model, measured = browser.drawn("Density of the level")
    assert sum(model) == pytest.approx(sum(measured), rel=0.01)
    assert model == pytest.approx(measured, abs=0.15 * max(measured))
    assert all(browser.drawn(title)[0] for title in [*CURVES, "Decay of dependence"])
    assert any("Mean reversion has appeared" in change for change in browser.texts(".changes li"))
    for fit, parameter in [("hurst", "step_sigma"), ("transition", "q99")]:
        browser.click("button", fit)
        assert browser.drawn(parameter)[0][-1] == pytest.approx(
            estimates["MID", fit]["params"][parameter]["value"], 1e-4
        )
    browser.click("button", "Dark")
    browser.click("button", "Light")

    for name in [*HOSTILE, "FLAT", "WALK"]:
        browser.click("a", "← All series")
        browser.click("td a", name)
        browser.drawn("Samples")
        assert browser.texts("h1") == [name]
        assert browser.texts("img") == []


def prices_of(market, name):
    return [float(price) for _, symbol, price in csv.reader(market.open()) if symbol == name]


def test_the_dashboard_shows_what_is_on_the_bus(bus, browser, market):
    daemon, estimates = serve(bus, market, *FITS, "--stale-after", "1h")
    browser.driver.get(daemon.http)
    check_overview(browser, estimates)
    assert float(browser.column("last")["MID"]) == prices_of(market, "MID")[-2]
    check_series_pages(browser, estimates, prices_of(market, "MID")[-3601:-1])
    with urllib.request.urlopen(f"{daemon.http}metrics", timeout=PATIENCE) as response:
        metrics = response.read().decode()
    assert not any(name in metrics for name in HOSTILE)


def test_the_report_shows_what_replay_prints(browser, market, tmp_path):
    report, scores = tmp_path / "report.html", tmp_path / "scores.json"
    table = tickfit("replay", market, *FITS, "--format", "csv", "--report", report, "--scores", scores).stdout
    names = {row["series"] for row in csv.DictReader(io.StringIO(table))}
    assert names >= {*HOSTILE} - {"=1+1"} | {"'=1+1"}
    estimates = {(each["series"], each["fit"]): each for each in replay(market, *FITS)}
    browser.driver.get(report.as_uri())
    facts = "\n".join(browser.texts(".facts li"))
    assert "market.csv" in facts and "--every 100" in facts
    assert browser.run("return performance.getEntriesByType('resource').map(e => e.name)") == []
    (score,) = json.loads(scores.read_text())["rows"]
    shown = [float(text) for text in browser.texts(".scores .value")[:3]]
    assert shown == pytest.approx([score[name] for name in ("overall", "pinball", "volatility")], abs=5.01e-4)
    misses = [100 * (each["share"] - each["level"]) for each in score["calibration"]]
    assert browser.drawn("Forecast calibration")[0] == pytest.approx(misses)
    check_overview(browser, estimates)
    check_series_pages(browser, estimates, prices_of(market, "MID")[-3600:])


def test_silence_shows_as_stale_and_a_killed_daemon_as_disconnected_until_it_is_back(bus, browser, market, simulated):
    daemon, _ = serve(bus, market, "--stale-after", "300ms")
    browser.driver.get(daemon.http)
    wait_for(lambda: set(browser.texts("td.state .badge:first-child")) == {"stale"})
    wait_for(lambda: "stale, no tick for" in "".join(browser.texts(".banner")))
    assert browser.texts(".connection") == ["connected"] and browser.errors() == []

    daemon.process.send_signal(signal.SIGKILL)
    wait_for(lambda: browser.texts(".connection") == ["disconnected"])
    assert "does not answer" in browser.texts(".banner")[0]
    serve(bus, simulated, "--stale-after", "1h", http=urlsplit(daemon.http).netloc)
    wait_for(lambda: browser.names() == ["SIM"])
    assert (browser.texts(".connection"), browser.texts(".banner")) == (["connected"], [""])
    assert all("api/events" in error and "net::ERR" in error for error in browser.errors())


def test_a_thousand_series_come_a_page_at_a_time(bus, browser):
    path = bus.folder / "many.csv"
    path.write_text("time,symbol,price\n" + "".join(f"{START + t},S{n},{-n}\n" for t in range(2) for n in range(1000)))
    daemon, _ = serve(bus, path, "--every", 1)
    browser.driver.get(daemon.http)
    wait_for(lambda: "of 1,000 series" in "".join(browser.texts(".series-table")))
    assert browser.names() == [f"S{n}" for n in range(100)]
    browser.click("th button", "Last")
    browser.click("button", "Next")
    assert browser.names() == [f"S{n}" for n in range(899, 799, -1)]
