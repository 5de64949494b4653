"""Takes the guides' pictures, by following the guides on simulated data. scripts/pictures runs it."""

import contextlib
import runpy
import tempfile
import time
from pathlib import Path

from browser import Browser, open_chromium
from harness import ROOT, Bus, tickfit, wait_for
from test_manual import commands_of, save_configs

GUIDES = ROOT / "docs/guides"
SCROLL = """const title = [...document.querySelectorAll("figure h3")].find(e => e.textContent.startsWith(arguments[0]));
    scrollTo(0, arguments[0] ? scrollY + title.closest("figure").getBoundingClientRect().top - 55 : 0);
    document.activeElement.blur();"""


def follow(guide: str, bus: Bus) -> str:
    """Runs the guide up to its `watch`, and returns the address of its dashboard."""
    save_configs(GUIDES / f"{guide}.md")
    for program, *words in commands_of(GUIDES / f"{guide}.md"):
        if program != "tickfit":
            continue
        if words[0] == "watch":
            break
        if words[0] == "run":
            daemon = bus.daemon(*words[1:], "--http", "127.0.0.1:*", "--stale-after", "1h")
        elif words[0] == "publish":
            tickfit(*(word for word in words if word != "&"), "--speed", "max")
        else:
            tickfit(*words)
    return daemon.http


def take(browser: Browser, guide: str, address: str, size: tuple[int, int], series: str = "", chart: str = "") -> None:
    """Of the overview or of a series' page, from its top or from the chart whose title starts so."""
    browser.driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
    metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
    browser.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.driver.get(address)
    wait_for(browser.names)
    if series:
        browser.click("td.series a", series)
        wait_for(lambda: browser.texts("figure:not(.empty)"))
    time.sleep(2)  # for the charts, and an update
    browser.run(SCROLL, chart)
    time.sleep(1)  # for the charts that have come into view
    browser.driver.save_screenshot(str(GUIDES / f"{guide}.png"))


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.closing(Bus(Path(folder))) as bus,
        open_chromium() as browser,
    ):
        runpy.run_path(str(ROOT / "examples/make_market.py"))
        take(browser, "pairs", follow("pairs", bus), (1480, 600))
        follow("risk", bus)
        take(browser, "risk", Path("risk.html").resolve().as_uri(), (1200, 412), "BEECH", "Volatility")
        take(browser, "live", follow("live", bus), (1200, 685), "SLOW")


if __name__ == "__main__":
    main()
