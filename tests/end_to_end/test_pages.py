"""The dashboard and the report, in headless Chromium."""

import csv
import io
import json
import signal
import urllib.request
from urllib.parse import urlsplit

import pytest
from browser import HOSTILE, RATES, prices_of, serve, shows
from harness import PATIENCE, START, replay, tickfit, wait_for

pytestmark = pytest.mark.browser

FITS = ("--fit", "density,transition,ou,hurst,memory", "--every", 100)
CURVES = ["Density of the level", "Transition density", "Next sample", "Drift", "Diffusion", "Roughness"]


def check_overview(browser, estimates):
    wait_for(lambda: sorted(browser.names()) == sorted({series for series, _ in estimates}))
    columns = {"half-life": "ou.half_life", "z": "ou.z", "hurst": "hurst.hurst"}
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
    wait_for(lambda: 0 < len(browser.texts("td.state .badge.stale")) == len(browser.names()))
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
