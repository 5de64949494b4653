"""What the overview says, held to the API and the bus, in headless Chromium."""

import contextlib
import csv
import http.client
import http.server
import json
import math
import signal
import threading
import time
from datetime import date, datetime, timedelta
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import pytest
from browser import RATES, serve, shows
from harness import PATIENCE, START, free_endpoint, get, json_tick, replay, tickfit, wait_for
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

pytestmark = pytest.mark.browser

ANY_PORT = ("--http", "127.0.0.1:*")


def api(daemon, path):
    return json.loads(get(daemon, f"/api/{path}")[1])


def local(text, zone):
    return datetime.fromisoformat(text).astimezone(ZoneInfo(zone)).strftime("%Y-%m-%d %H:%M:%S")


def choose(browser, name, value):
    Select(browser.driver.find_element("name", name)).select_by_value(value)


def write_ticks(path, rows):
    with path.open("w") as file:
        csv.writer(file).writerows([("time", "symbol", "price"), *sorted(rows)])
    return path


def prices(path):
    return [float(line.split(",")[2]) for line in path.read_text().splitlines()[1:]]


def test_the_overview_ranks_by_stretch_in_the_markets_zone_and_keeps_its_view_in_the_address(bus, browser, market):
    hours = ("--hours", "02:00-08:30", "--hours-zone", "America/New_York")
    rules = ("--alert", "calm: ou.realized_vol < 100", "--alert", "wild: ou.realized_vol > 0.0001")
    daemon, estimates = serve(bus, market, "--fit", "ou", "--every", 100, "--stale-after", "1h", *hours, *rules)
    browser.driver.get(daemon.http)
    fitted = {name: estimates[name, "ou"] for name in RATES}
    wait_for(lambda: browser.column("age", ".note").get("MID") == local(fitted["MID"]["as_of"], "America/New_York"))
    assert browser.names()[:3] == sorted(RATES, key=lambda name: -abs(fitted[name]["params"]["z"]["value"]))
    for name, each in fitted.items():
        annual = each["params"]["realized_vol"]["value"] / each["last"] * math.sqrt(252 * 6.5 * 3600)
        assert shows(browser.column("volatility")[name].replace("%", ""), 100 * annual)
    assert set(browser.texts(".badge.down")) == {"calm"} and set(browser.texts(".badge.up")) >= {"wild"}

    browser.click("th button", "Half-life")
    browser.click("button", "Reverting")
    choose(browser, "alert-kind", "reversion")
    browser.driver.find_element("name", "alert-search").send_keys("mi")
    browser.driver.refresh()
    wait_for(lambda: browser.names() == list(RATES))
    alerts = [
        each for each in api(daemon, "alerts")["recent"] if (each["series"], each["kind"]) == ("MID", "reversion")
    ]
    assert browser.texts(".alerts time") == [local(each["time"], "America/New_York") for each in alerts] != []

    browser.click("td a", "MID")
    browser.drawn("Samples")
    ticks = """const {ticks} = Chart.getChart(document.querySelector("canvas")).scales.x;
        return ticks.map(({value, label}) => [new Date(value).toISOString(), label]);"""
    for choice, zone in [("utc", "UTC"), ("market", "America/New_York")]:
        choose(browser, "zone", choice)
        assert f"{local(fitted['MID']['as_of'], zone)} {zone}" in browser.texts("main")[0]
        labels = browser.run(ticks)
        assert labels and all(label == local(at, zone)[11:16] for at, label in labels)
    browser.click("a", "← All series")
    wait_for(lambda: browser.names() == list(RATES))
    assert browser.run("return document.activeElement.textContent") == "MID"


def test_a_report_sorts_with_units_keeps_written_dates_and_owns_up_to_made_up_times(browser, simulated, tmp_path):
    series, report = prices(simulated)[:1000], tmp_path / "report.html"
    ticks = [(START + i, "SECONDS", price) for i, price in enumerate(series)]
    closes = [(date(2020, 1, 1) + timedelta(i), "DAYS", price) for i, price in enumerate(series)]
    (config := tmp_path / "units.toml").write_text('step = "1s"\n[series.DAYS]\nstep = "session"\nunit = "year"\n')
    flags = (write_ticks(tmp_path / "ticks.csv", ticks), write_ticks(tmp_path / "closes.csv", closes), "-c", config)
    flags += ("--fit", "ou", "--zone", "America/Chicago")
    tickfit("replay", *flags, "--report", report)
    closing = {each["series"]: each for each in replay(*flags)}
    assert closing["DAYS"]["params"]["half_life"]["value"] < 1 < closing["SECONDS"]["params"]["half_life"]["value"]
    browser.driver.get(f"{report.as_uri()}#sort=half-life")
    assert browser.names() == ["SECONDS", "DAYS"]
    browser.click("td a", "DAYS")
    wait_for(lambda: f"As of {closing['DAYS']['as_of'][:10]}." in browser.texts("main")[0])

    (untimed := tmp_path / "untimed.csv").write_text("price\n" + "".join(f"{price}\n" for price in series))
    tickfit("replay", untimed, "--report", report := tmp_path / "untimed.html")
    browser.driver.get(report.as_uri())
    assert "times are made up" in browser.texts(".series-table")[0] and "1970" not in browser.texts("main")[0]
    script = """const [quantities, done] = arguments;
        import("page/format.js").then(({quantityText}) => done(quantities.map(each => quantityText(each).interval)));"""
    beside_zero = [{"value": value, "low": 0, "high": 1 / 3} for value in (0, 1e-17)]
    assert browser.driver.execute_async_script(script, beside_zero) == ["0.00 to 0.33", "0 to 0.3333"]


def test_an_outage_is_one_alert_and_stays_one_through_late_ticks_and_a_restart(bus, browser, simulated):
    rows = [(START + i, "SIM", price) for i, price in enumerate(prices(simulated)[:2000])]
    rows += [(START + second, f"S{n}", second) for second in range(1960, 2000) for n in range(299)]
    path, feed = write_ticks(bus.folder / "many.csv", rows), free_endpoint()
    flags = ("--feed", feed, "--fit", "ou", "--journal", bus.folder / "journal", "--stale-after", "1s")
    daemon = bus.daemon(*flags, "--http", urlsplit(free_endpoint()).netloc)
    browser.driver.get(daemon.http)
    wait_for(lambda: f"tickfit publish ticks.csv --speed 60 --bind {feed}" in "".join(browser.texts(".next-step")))
    bus.start("publish", path, "--bind", feed, "--speed", "max").finish()
    fed_at = time.time()

    def check():
        wait_for(lambda: "Stale 300" in browser.texts("button") and "300 series" in browser.texts(".alerts b"))
        assert browser.names()[0] == "SIM" and browser.texts("td.state .badge")[:2] == ["reverting", "stale"]
        assert browser.texts(".series-table .badge.reverting") == []
        assert browser.texts(".alerts b") == ["300 series", "SIM"]
        overview = api(daemon, "overview")
        assert max(row["received"] for row in overview["rows"]) < 1000 * (fed_at + 1)
        wait_for(lambda: int(browser.column("age")["SIM"].split()[0]) >= overview["now"] / 1000 - fed_at - 2)
        return {(each["series"], each["kind"]): each["time"] for each in api(daemon, "alerts")["active"]}

    browser.click("button", "On")
    before = check()
    bus.start("publish", path, "--bind", feed, "--speed", "max").finish()
    wait_for(lambda: "late" in browser.texts("[data-place=Feeds]")[0])
    assert check() == before
    for stop in (signal.SIGKILL, signal.SIGTERM):  # The first leaves only the journal, and the second a checkpoint.
        daemon.process.send_signal(stop)
        daemon.process.wait(PATIENCE)
        wait_for(lambda: browser.texts(".connection") == ["disconnected"])
        daemon = bus.daemon(*flags, "--http", urlsplit(daemon.http).netloc)
        wait_for(lambda: browser.texts(".connection") == ["connected"])
        after = check()
        assert after["SIM", "reversion"] == before["SIM", "reversion"]
        assert datetime.fromisoformat(after["SIM", "stale"]).timestamp() < fed_at + 3
    browser.driver.get("about:blank")
    assert all("api/events" in error for error in browser.errors())


@contextlib.contextmanager
def faulty_link(daemon):
    """A proxy, whose `fault` for /api/series is None, "busy" or "cut"."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            fault = server.fault if self.path.startswith("/api/series") else None
            if fault == "busy":
                self.send_error(503)
            if fault:
                return
            upstream = http.client.HTTPConnection(urlsplit(daemon.http).netloc, timeout=PATIENCE)
            with contextlib.closing(upstream), contextlib.suppress(OSError, http.client.HTTPException):
                upstream.request("GET", self.path)
                response = upstream.getresponse()
                self.send_response(response.status)
                self.send_header("Content-Type", response.headers["Content-Type"])
                self.end_headers()
                while chunk := response.read1():
                    self.wfile.write(chunk)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.fault = "busy"
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server
        finally:
            server.shutdown()


def test_a_failed_request_shows_until_one_succeeds(bus, browser, simulated):
    daemon, _ = serve(bus, simulated, "--stale-after", "1h")
    with faulty_link(daemon) as link:
        browser.driver.get(f"http://127.0.0.1:{link.server_port}/#series=SIM")
        wait_for(lambda: "503" in "".join(browser.texts(".banner")))
        assert "could not be loaded" in browser.texts("main")[0] and "No series" not in browser.texts("main")[0]
        link.fault = None
        browser.drawn("Samples")
        assert (browser.texts(".connection"), browser.texts(".banner")) == (["connected"], [""])
        link.fault = "cut"
        wait_for(lambda: "no answer came. What you see is from" in browser.texts(".banner")[0])
        assert browser.texts(".disconnected .connection") == ["not updating"]
        browser.driver.get("about:blank")
    assert all("api/series" in error for error in browser.errors())


def test_marks_reorder_the_table_without_taking_the_focus_or_a_click(bus, browser, simulated):
    feed, names = free_endpoint(), ["A", "B", "C"]
    history = [(START + i, name, price) for i, price in enumerate(prices(simulated)[:2000]) for name in names]
    flags = ("--fit", "ou", "--every", 500, "--mark", "1s", "--stale-after", "1h", *ANY_PORT)
    daemon = bus.daemon("--feed", feed, "--history", write_ticks(bus.folder / "history.csv", history), *flags)
    publisher, seconds = bus.publisher(feed), iter(range(2000, 3000))

    def stretch(*order):
        second = next(seconds)
        for name, price in zip(order, [99, 100.6, 99.7], strict=True):
            publisher.send(json_tick(name, time=START + second, price=price))
        wait_for(lambda: browser.column("last").get(order[0]) == "99" and browser.column("last")[order[2]] == "99.7")

    browser.driver.get(daemon.http)
    stretch("B", "C", "A")
    assert browser.names() == ["B", "C", "A"]
    for row in api(daemon, "overview")["rows"]:
        assert shows(browser.column("z")[row["series"]], row["mark"]["z"])
    browser.run("document.querySelector('td a').focus()")
    for order in (["A", "C", "B"], ["B", "A", "C"]):
        stretch(*order)
        assert (browser.names(), browser.run("return document.activeElement.textContent")) == (order, "B")
    ActionChains(browser.driver).send_keys(Keys.TAB).perform()
    assert browser.run("return document.activeElement.textContent") == "A"

    ActionChains(browser.driver).click_and_hold(browser.run("return document.querySelector('td a')")).perform()
    stretch("C", "A", "B")
    ActionChains(browser.driver).release().perform()
    wait_for(lambda: browser.texts("h1") == ["B"])


def test_on_a_phone_the_alerts_are_a_tap_away_and_next_goes_to_the_top(bus, browser):
    rows = [(START + second, f"S{n}", n) for second in range(2) for n in range(250)]
    daemon, _ = serve(bus, write_ticks(bus.folder / "many.csv", rows), "--every", 1, "--stale-after", "1h")
    phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}
    browser.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    in_sight = """const {left, top} = document.querySelector(arguments[0]).getBoundingClientRect();
        return document.elementFromPoint(left + 5, top + 5)?.closest(arguments[0]) != null;"""
    try:
        browser.driver.get(daemon.http)
        wait_for(lambda: "All 250" in browser.texts("button"))
        for place in ("Alerts", "Feeds"):
            browser.click(".shortcuts button", place)
            assert browser.run(in_sight, f"[data-place={place}] h2")
        browser.click("button", "Next")
        assert browser.run(in_sight, "td.series") and browser.driver.current_url.endswith("#page=2")
        assert browser.run("return document.documentElement.scrollWidth") == 390
    finally:
        browser.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
