"""What the tests of the pages share: headless Chromium, and a daemon that has had a file."""

import contextlib
import csv
import os
import shutil

from harness import free_endpoint, wait_for
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service

HOSTILE = ["<img src=x onerror=alert(1)>", "=1+1", 'a"b', "../x", "</script><!--", "a+b &#%41", "__proto__"]
RATES = {"FAST": 0.1, "MID": 0.05, "SLOW": 0.03}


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
        """Read in one go, since an update may come between two looks."""
        script = """return [...document.querySelectorAll(".series-table tbody tr")].map(line =>
            ["td.series", arguments[0]].map(selector => line.querySelector(selector).textContent))"""
        return dict(self.run(script, f"td.{name} {part}"))

    def drawn(self, title):
        """The heights of each line of a chart, once it is there."""
        script = """const titles = [...document.querySelectorAll("figure:not(.empty) h3")];
            const canvas = titles.find(e => e.textContent == arguments[0])?.closest("figure").querySelector("canvas");
            const lines = canvas && Chart.getChart(canvas).data.datasets;
            return lines?.map(line => line.data.map(point => point.y).filter(Number.isFinite));"""
        return wait_for(lambda: self.run(script, title))

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]


@contextlib.contextmanager
def open_chromium():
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


def prices_of(market, name):
    return [float(price) for _, symbol, price in csv.reader(market.open()) if symbol == name]
