"""The dashboard and the report in Debian's Firefox. Debian has no geckodriver, so this speaks Marionette itself."""

import json
import os
import shutil
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from browser import RATES, serve
from harness import PATIENCE, free_endpoint, tickfit, wait_for

pytestmark = pytest.mark.browser

# How many of the first chart's pixels are painted, once it is there.
PAINTED = """const canvas = document.querySelector("figure:not(.empty) canvas");
    if (!canvas?.width) return 0;
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((alpha, i) => i % 4 == 3 && alpha > 0).length;"""


def offline_preferences():
    """No name is looked up, and all but loopback goes to a proxy port that the test holds and that does not listen."""
    dead_port = urlsplit(free_endpoint()).port
    switched_off = """network.proxy.failover_direct network.proxy.allow_bypass network.captive-portal-service.enabled
        network.connectivity-service.enabled network.prefetch-next dom.push.connection.enabled browser.search.update
        datareporting.policy.dataSubmissionEnabled datareporting.healthreport.uploadEnabled app.normandy.enabled
        extensions.update.enabled extensions.getAddons.cache.enabled browser.safebrowsing.malware.enabled
        browser.safebrowsing.phishing.enabled media.gmp-manager.updateEnabled browser.newtabpage.enabled"""
    return {
        **dict.fromkeys(switched_off.split(), False),
        **{f"network.proxy.{scheme}": "127.0.0.1" for scheme in ("http", "ssl")},
        **{f"network.proxy.{scheme}_port": dead_port for scheme in ("http", "ssl")},
        "network.proxy.type": 1,
        "network.dns.disabled": True,
        "network.trr.mode": 5,
    }


class Marionette:
    """Each message is its length, a colon and JSON."""

    def __init__(self, stream):
        self.stream = stream
        self.receive()
        self.call("NewSession")

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1).strip(b":"), b""))
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result.get("value")

    def run(self, script):
        return self.call("ExecuteScript", script=script, args=[])

    def texts(self, selector):
        return self.run(f"return [...document.querySelectorAll({json.dumps(selector)})].map(e => e.innerText)")


@pytest.fixture
def firefox(tmp_path):
    (profile := tmp_path / "profile").mkdir()
    preferences = offline_preferences() | {"marionette.port": 0}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [shutil.which("firefox-esr"), "--headless", "--no-remote", "--marionette", "--profile", profile]
    with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            port = int(wait_for(lambda: port_file.exists() and port_file.read_text()))
            with socket.create_connection(("127.0.0.1", port), PATIENCE) as link, link.makefile("rwb") as stream:
                yield Marionette(stream)
        finally:
            process.terminate()


def test_firefox_draws_the_rows_and_a_chart_of_the_dashboard_and_of_a_report(bus, firefox, market, tmp_path):
    flags = ("--symbols", ",".join(RATES), "--every", 200, "--zone", "Asia/Tokyo")
    daemon, _ = serve(bus, market, *flags)
    tickfit("replay", market, *flags, "--report", report := tmp_path / "report.html")
    for address in (daemon.http, report.as_uri()):
        firefox.call("Navigate", url=f"{address}#sort=half-life")
        wait_for(lambda: firefox.texts(".series-table td.series") == list(RATES))
        assert firefox.texts(".series-table td.state .badge:first-child") == ["reverting"] * 3
        firefox.run("document.querySelector('.series-table td a').click()")
        wait_for(lambda: firefox.texts("h1") == ["FAST"] and firefox.run(PAINTED) > 5000)
        assert "2026-01-01 20:0" in firefox.texts("main")[0]  # 11:0x in UTC
