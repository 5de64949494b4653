"""What the dashboard's API and a report's data hold. test_pages.py shows them in a browser."""

import json
import re
import signal
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from urllib.parse import urlencode

import pytest
from harness import PATIENCE, START, free_endpoint, json_tick, replay, tickfit, wait_for

ANY_PORT = ("--http", "127.0.0.1:*")


def api(daemon, path, **query):
    """None if there is no such series yet."""
    try:
        with urllib.request.urlopen(f"{daemon.http}api/{path}?{urlencode(query)}", timeout=PATIENCE) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        assert error.code in (404, 503)
        return None


def milliseconds(text):
    return datetime.fromisoformat(text).timestamp() * 1000


def report_of(folder, *args):
    tickfit("replay", *args, "--report", path := folder / "report.html")
    return json.loads(re.search(r'id="report">(.*?)</script>', path.read_text(), re.DOTALL)[1]), path.stat().st_size


def check_history(page, estimates):
    """Each kept solve has the numbers that were published for its time."""
    published = {(each["fit"], milliseconds(each["as_of"])): each["params"] for each in estimates}
    for fit in page["fits"]:
        for parameter in fit["parameters"]:
            solves = [published[fit["name"], time].get(parameter["name"], {}) for time in page["solves"]["time"]]
            for part in ("value", "low", "high"):
                kept = parameter["history"].get(part, [None] * len(solves))
                for number, solve in zip(kept, solves, strict=True):
                    slack = abs(solve.get(part, 0) - solve.get("value", 0)) / 200
                    close = pytest.approx(solve[part], abs=slack + 1e-4 * abs(solve[part])) if part in solve else None
                    assert number == close, (parameter["name"], part)


@pytest.mark.threaded
@pytest.mark.parametrize("threads", [1, 2])
def test_the_api_gives_what_the_bus_did_and_looking_changes_nothing(bus, simulated, threads):
    feed, flags = free_endpoint(), ("--window", 1000, "--every", 50)
    daemon = bus.daemon("--feed", feed, "--threads", threads, "--stale-after", "1h", *flags, *ANY_PORT)
    reader = bus.reader(daemon)
    publisher = bus.start("publish", simulated, "--bind", feed, "--speed", 5000)
    while publisher.process.poll() is None:
        api(daemon, "series", series="SIM")
    reader.status(lambda status: status["ticks"] == 6000)
    on_bus = [each for each in reader.estimates() if "snapshot" not in each]
    assert on_bus == [each for each in replay(simulated, *flags) if "closing" not in each["flags"]]
    wait_for(lambda: api(daemon, "estimates") == {"estimates": on_bus[-4:]})
    assert api(daemon, "estimates", series="SIM") == {"estimates": on_bus[-4:]}
    assert api(daemon, "series", series="sim") is api(daemon, "estimates", series="") is None

    ticks = [line.split(",") for line in simulated.read_text().splitlines()[-1001:-1]]
    times = [milliseconds(time) for time, _, _ in ticks]
    page = wait_for(lambda: (page := api(daemon, "series", series="SIM")) and page["samples"]["time"] == times and page)
    assert page["samples"]["values"] == [pytest.approx([float(price) for _, _, price in ticks], abs=1e-9)]
    assert [fit["estimate"] for fit in page["fits"]] == on_bus[-4:]
    assert len(page["solves"]["time"]) == len(on_bus) / 4
    check_history(page, on_bus)
    grid = page["fits"][1]["curves"]["map"]
    row = grid["density"][len(grid["density"]) // 2 :][: len(grid["step"])]
    assert sum(row) * (grid["step"][1] - grid["step"][0]) == pytest.approx(1, abs=0.05)
    alerts = [json.loads(payload) for _, payload in reader.alerts]
    assert api(daemon, "alerts")["recent"][::-1] == page["alerts"][::-1] == alerts != []


def test_a_burst_of_many_series_loses_no_latest_estimate_and_comes_in_pages(bus):
    feed, count = free_endpoint(), 3000
    daemon = bus.daemon("--feed", feed, "--window", 250, "--every", 1, "--stale-after", "1h", *ANY_PORT)
    path = bus.folder / "many.csv"
    names = [f"{'long ' * 20}{i:04}" for i in range(count)]
    path.write_text("time,symbol,price\n" + "".join(f"{START + t},{n},{t}\n" for t in range(9) for n in names))
    bus.start("publish", path, "--bind", feed, "--speed", "max").finish()
    wait_for(lambda: [(row["last"], row["n"]) for row in api(daemon, "overview")["rows"]] == [(7, 8)] * count)
    pages = [api(daemon, "estimates")]
    while "next" in pages[-1]:
        pages.append(api(daemon, "estimates", **{"from": pages[-1]["next"]}))
    assert len(pages) > 1
    found = [(each["series"], each["seq"]) for page in pages for each in page["estimates"]]
    assert found == [(name, 8) for name in names for _ in range(4)]

    with ThreadPoolExecutor(50) as pool:  # more than may wait
        answers = list(pool.map(lambda name: api(daemon, "series", series=name), names[:50]))
    for name, page in zip(names, answers, strict=False):
        assert page is None or (page["row"]["series"], page["solves"]["last"]) == (name, list(range(8)))
    assert any(answers)


def test_the_stream_tells_of_series_that_come_and_go_and_a_reload_gives_the_new_fits_at_once(bus):
    feed, config = free_endpoint(), bus.folder / "daemon.toml"
    config.write_text('fit = "ou"\nevery = 1\n')
    daemon = bus.daemon("--feed", feed, "-c", config, *ANY_PORT)
    publisher = bus.publisher(feed)
    with urllib.request.urlopen(f"{daemon.http}api/events", timeout=PATIENCE) as stream:
        events = (json.loads(line[6:]) for line in stream if line.startswith(b"data: "))
        assert next(events)["rows"] == []
        for second in range(4):
            publisher.send(json_tick("A", time=START + second, price=second))
        assert next(row for event in events for row in event["rows"] if row["last"] == 2)["series"] == "A"
        config.write_text('fit = "density,hurst"\nevery = 1\n')
        daemon.process.send_signal(signal.SIGHUP)
        assert next(event["gone"] for event in events if event["gone"]) == ["A"]
    for second in (4, 5):
        publisher.send(json_tick("A", time=START + second, price=second))
    page = wait_for(lambda: (page := api(daemon, "series", series="A")) and 4 in page["solves"]["last"] and page)
    assert ([fit["name"] for fit in page["fits"]], page["solves"]["last"]) == (["density", "hurst"], [0, 1, 2, 3, 4])


def test_a_report_thins_a_long_history_and_keeps_an_even_part(simulated, tmp_path):
    flags = (simulated, "--window", 500, "--every", 1)
    report, size = report_of(tmp_path, *flags)
    (page,), estimates = report["pages"], replay(*flags)
    times, stride = page["solves"]["time"], page["solves"]["stride"]
    assert stride > 1 and len(times) <= 800 and size < 1.2e6
    even = [times[place] for place in page["solves"]["even"]]
    assert even == [milliseconds(each["as_of"]) for each in estimates[:: 4 * stride]]
    assert [fit["estimate"] for fit in page["fits"]] == estimates[-4:]
    check_history(page, estimates)


def test_a_report_of_many_series_stays_small_and_says_what_it_leaves_out(tmp_path):
    path = tmp_path / "many.csv"
    path.write_text("time,symbol,price\n" + "".join(f"{START + t},S{n},{t}\n" for t in range(3) for n in range(1500)))
    report, size = report_of(tmp_path, path, "--step", "1s")
    assert (len(report["rows"]), len(report["pages"])) == (1000, 1000) and size < 8e6
    assert "1,000 of the 1,500 series" in report["left_out"][0] and "The other 980" in report["left_out"][1]


def test_a_report_replaces_no_input_and_a_failed_run_leaves_the_old_one(simulated, tmp_path):
    assert "would replace an input" in tickfit("replay", simulated, "--report", simulated, code=2).stderr
    (old := tmp_path / "old.html").write_text("old")
    tickfit("replay", simulated, "--report", old, "--format", "jsonl", "-o", "/dev/full", code=1)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
