"""What the pages say of a series' past, held to the CSV and the alert log; and that past across restarts."""

import csv
import io
import json
import random
import shutil
import signal
from datetime import UTC, datetime
from itertools import pairwise

import pytest
from harness import DATA, ROOT, START, free_endpoint, get, json_tick, needs_data, tickfit, wait_for
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

SHOCK = ("--alert", "shock: transition.surprise > 0.95")
CANVAS = """const canvas = [...document.querySelectorAll("figure:not(.empty) h3")]
    .find(e => e.textContent == arguments[0])?.closest("figure").querySelector("canvas");"""


def milliseconds(text):
    return round(1000 * datetime.fromisoformat(text).timestamp())


def time_text(time):
    return datetime.fromtimestamp(time / 1000, UTC).strftime("%Y-%m-%d %H:%M:%S")


def chart(browser, title):
    script = """const chart = canvas && Chart.getChart(canvas);
        if (!chart) return null;
        const axis = ({min, max, ticks}) => ({min, max, labels: ticks.map(tick => tick.label)});
        const legend = canvas.closest("figure").querySelector(".legend").textContent;
        return {x: axis(chart.scales.x), y: axis(chart.scales.y), marks: chart.data.marks, spells: chart.data.spells,
                legend};"""
    return wait_for(lambda: browser.run(CANVAS + script, title))


def canvas_of(browser, title):
    return browser.run(CANVAS + "canvas.scrollIntoView({block: 'center'}); return canvas;", title)


def listed(browser, kind):
    """The time and text of each change of a kind, oldest first."""
    browser.click(".changes button", kind)
    while browser.texts(".changes .stack > button:not([hidden])"):
        browser.click(".changes button", "Show earlier")
    return list(zip(browser.texts(".changes li time"), browser.texts(".changes li"), strict=True))[::-1]


def open_report(browser, folder, *args):
    """The CSV's rows, and the alerts."""
    report, log = folder / "report.html", folder / "alerts.jsonl"
    table = tickfit("replay", *args, "--format", "csv", "--report", report, "--alert-log", log).stdout
    rows = list(csv.DictReader(io.StringIO(table)))
    browser.driver.get(f"{report.as_uri()}#series={rows[0]['series']}")
    return rows, [json.loads(line) for line in log.read_text().splitlines()]


def cell(row, name):
    return row[name if name == "last" else f"ou_{name}"]


def check_whole_record(browser, rows, alerts, daily=False):
    states = [(milliseconds(row["as_of"]), cell(row, "verdict") or cell(row, "status")) for row in rows]
    changes = [(time, was, state) for (_, was), (time, state) in pairwise(states) if state != was]
    drawn = chart(browser, "half_life")
    assert len(changes) > 5 and len(alerts) > 200

    for (shown_time, text), (time, was, state) in zip(listed(browser, "State"), changes, strict=True):
        assert time_text(time).startswith(shown_time)
        assert text.endswith(f"From {was} to {state}".replace("_", " "))
    ends = [time for time, _, _ in changes[1:]] + [states[-1][0]]
    spells = [(time, end) for (time, _, state), end in zip(changes, ends, strict=True) if state == "reverting"]
    assert [(spell["from"], spell["to"]) for spell in drawn["spells"]] == spells

    marks = [(mark["x"], mark["label"], mark["ends"]) for mark in drawn["marks"] if "ends" in mark]
    shown_at = {row["time"]: row["as_of"] for row in rows if daily}
    logged = [
        (milliseconds(shown_at.get(each["time"], each["time"])), f"{each['kind']} alert", each["state"] == "off")
        for each in alerts
    ]
    assert sorted(marks) == sorted(logged)
    assert len(listed(browser, "Alerts")) == len(alerts)

    assert len(browser.drawn("The series")[-1]) < len(rows) / 2
    for title, name, place in [("half_life", "half_life", 0), ("The series", "last", -1)]:
        values = [float(cell(row, name)) for row in rows if cell(row, name)]
        line, axis = browser.drawn(title)[place], chart(browser, title)["y"]
        assert (min(line), max(line)) == pytest.approx((min(values), max(values)), rel=1e-4)
        assert axis["min"] <= min(line) and max(line) <= axis["max"]


@pytest.fixture(scope="module")
def moods(tmp_path_factory):
    """A small price that reverts and wanders by turns, with a spike and a jump near its end."""
    draw, level, lines = random.Random(5), 0.0, ["time,symbol,price"]
    for second in range(9000):
        level += draw.gauss(0, 1) - (0.3 * level if second // 900 % 2 == 0 else 0)
        price = 100 + level + 60 * (second == 8101) + 40 * (second >= 8803)
        lines.append(f"{START + second},A,{price / 1e6:.12f}")
    path = tmp_path_factory.mktemp("moods") / "moods.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.mark.browser
@needs_data
def test_the_page_of_vix_has_every_change_of_state_and_every_alert(browser, tmp_path):
    flags = ("--fit", "ou,transition", *SHOCK)
    check_whole_record(browser, *open_report(browser, tmp_path, DATA / "vix-daily.csv", *flags), daily=True)


@pytest.mark.browser
def test_a_page_tells_the_whole_record_and_is_read_by_mouse_key_and_finger(browser, moods, tmp_path):
    rows, alerts = open_report(
        browser, tmp_path, moods, "--fit", "ou,transition", "--window", 400, "--every", 1, *SHOCK
    )
    check_whole_record(browser, rows, alerts)
    whole = chart(browser, "The series")
    assert len({label.partition("e")[2] for label in whole["y"]["labels"] if label != "0"}) == 1

    canvas = canvas_of(browser, "The series")
    ActionChains(browser.driver).click_and_hold(canvas).move_by_offset(100, 0).release().perform()
    zoomed = chart(browser, "The series")["x"]
    assert whole["x"]["min"] < zoomed["min"] < zoomed["max"] < whole["x"]["max"]
    assert chart(browser, "half_life")["x"]["min"] == zoomed["min"]
    browser.click("button:not([hidden])", "Reset zoom")
    assert chart(browser, "half_life")["x"]["min"] == whole["x"]["min"]

    canvas.send_keys(Keys.HOME)
    assert chart(browser, "The series")["legend"].startswith(time_text(milliseconds(rows[0]["as_of"])))
    canvas.send_keys("+")
    assert chart(browser, "The series")["x"]["max"] == pytest.approx((whole["x"]["min"] + whole["x"]["max"]) / 2, abs=1)
    canvas.send_keys(Keys.END)
    assert chart(browser, "The series")["x"]["max"] == pytest.approx(whole["x"]["max"], abs=1)
    canvas.send_keys(Keys.ESCAPE)
    assert chart(browser, "The series")["x"] == whole["x"]

    canvas, before = canvas_of(browser, "Samples"), chart(browser, "Samples")["x"]
    for distance in (0, 100):
        finger = ActionBuilder(browser.driver, mouse=PointerInput("touch", "finger"))
        finger.pointer_action.move_to(canvas).pointer_down().move_by(distance, 0).pointer_up()
        finger.perform()
        after = chart(browser, "Samples")
        assert after["legend"].startswith("2026-") and (after["x"] == before) == (distance == 0)


@pytest.mark.browser
def test_a_long_window_keeps_its_spike_and_its_jump(browser, moods, tmp_path):
    open_report(browser, tmp_path, moods, "--fit", "ou", "--window", 8500, "--every", 500)
    prices = [float(row["price"]) for row in csv.DictReader(moods.open())]
    assert max(browser.drawn("Samples")[-1]) == pytest.approx(prices[8101], rel=1e-5)
    moves = [(time, text[:4]) for time, text in listed(browser, "Moves") if "times the usual" in text]
    assert moves[-2:] == [(time_text(1000 * (START + 8101)), "spik"), (time_text(1000 * (START + 8803)), "jump")]


class Desk:
    """A daemon with a journal, whose one symbol reverts and then wanders."""

    def __init__(self, bus, fits="ou,transition"):
        self.bus, self.store = bus, bus.folder / "journal/dashboard.tfh"
        self.config = bus.folder / "desk.toml"
        self.configure(fits)
        self.start()

    def configure(self, fits):
        self.config.write_text(f"fit = {json.dumps(fits.split(','))}\nwindow = 300\nevery = 10\n")

    def start(self):
        self.feed = free_endpoint()
        flags = ("--journal", self.store.parent, "--http", "127.0.0.1:*", "--stale-after", "1h")
        self.daemon = self.bus.daemon("-c", self.config, "--feed", self.feed, *flags)

    def send(self, seconds):
        draw, level = random.Random(3), 0.0
        publisher, reader = self.bus.publisher(self.feed), self.bus.reader(self.daemon)
        for second in range(seconds):
            level += draw.gauss(0, 1) - (0.3 * level if second // 500 % 2 == 0 else 0)
            publisher.send(json_tick("A", time=START + second, price=100 + level, seq=second + 1))
        reader.status(lambda status: status["ticks"] == seconds)
        newest = milliseconds(reader.estimates()[-1]["as_of"])
        return self.page(lambda page: page["solves"]["time"][-1] == newest)

    def page(self, wanted=lambda _: True):
        def ask():
            status, body = get(self.daemon, "/api/series?series=A")
            return status == 200 and wanted(page := json.loads(body)) and page

        return wait_for(ask)

    def alerts(self):
        return json.loads(get(self.daemon, "/api/alerts")[1])


def past_of(page, solves):
    """What a page tells of `ou` up to that many solves, and its alerts."""
    (ou,) = [fit for fit in page["fits"] if fit["name"] == "ou"]
    (sigma,) = [each["history"]["value"] for each in ou["parameters"] if each["name"] == "sigma"]
    states = [each for each in ou["states"] if each["time"] <= page["solves"]["time"][solves - 1]]
    return page["solves"]["time"][:solves], [each and round(each, 3) for each in sigma[:solves]], states, page["alerts"]


def test_the_history_and_the_alerts_survive_a_stop_a_reload_and_a_kill(bus):
    desk = Desk(bus)
    first = desk.send(1402)
    solves = len(first["solves"]["time"]) - 1
    past, alerts = past_of(first, solves), desk.alerts()
    assert len(past[2]) > 2 and len(alerts["recent"]) > 2 and alerts["active"]

    desk.daemon.finish(signal.SIGTERM)
    stopped = desk.store.stat().st_size
    desk.start()
    assert past_of(desk.page(), solves) == past and desk.page()["solves"]["missed"] == first["solves"]["missed"]
    wait_for(lambda: desk.alerts()["active"] == alerts["active"])
    assert desk.alerts()["recent"] == alerts["recent"]
    assert desk.page()["forecasts"]["step_q99"][-20:] == first["forecasts"]["step_q99"][-20:] != []

    wait_for(lambda: desk.store.stat().st_size > stopped)
    restarted = desk.store.stat().st_size
    desk.configure("hurst,ou")
    desk.daemon.process.send_signal(signal.SIGHUP)
    assert past_of(desk.page(lambda page: page["fits"][0]["name"] == "hurst"), solves) == past

    wait_for(lambda: desk.store.stat().st_size > restarted)
    desk.daemon.process.kill()
    desk.daemon.process.wait()
    desk.start()
    assert past_of(desk.page(), solves) == past
    assert desk.alerts()["recent"] == alerts["recent"]


@pytest.mark.parametrize(("harm", "said"), [("flip", "is damaged"), ("delete", "is not there")])
def test_a_damaged_or_missing_store_costs_only_the_history(bus, harm, said):
    desk = Desk(bus)
    desk.send(402)
    desk.daemon.finish(signal.SIGTERM)
    stored = desk.store.read_bytes()
    desk.store.unlink()
    if harm == "flip":
        desk.store.write_bytes(bytes(byte ^ (place % 50 == 49) for place, byte in enumerate(stored)))
    desk.start()
    page = desk.page()
    assert (len(page["solves"]["time"]), page["row"]["n"]) == (1, 300) and page["solves"]["missed"] >= 39
    desk.daemon.logged(f"dashboard.tfh.* {said}")
    desk.daemon.finish(signal.SIGTERM)
    desk.start()
    desk.page()
    assert "dashboard.tfh" not in desk.daemon.log()


def test_a_stored_history_of_the_first_format_opens_whole(bus):
    sample = ROOT / "tests/journals/dashboard-1"
    shutil.copytree(sample / "journal", bus.folder / "journal")
    expected = json.loads((sample / "past.json").read_text())
    *past, alerts = past_of(Desk(bus).page(), len(expected[0]))
    # Its symbol has been silent since the sample was made.
    assert [*past, [each for each in alerts if each["kind"] != "stale"]] == expected
