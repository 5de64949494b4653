"""Stands in for open dashboards: each makes the requests that a series' page does, and draws nothing."""

import contextlib
import socket
import sys
import threading
import urllib.request
from collections.abc import Iterator

RETRY_SECONDS = 0.2


def look(address: str, series: str, done: threading.Event, pages: list[str]) -> None:
    """Asks for the series after each event, and comes back after any failure."""
    while not done.wait(RETRY_SECONDS):
        with contextlib.suppress(OSError), urllib.request.urlopen(f"http://{address}/api/events") as events:
            for line in events:
                if not line.startswith(b"event:"):
                    continue
                url = f"http://{address}/api/series?series={series}"
                with contextlib.suppress(OSError), urllib.request.urlopen(url) as page:
                    page.read()
                    pages.append(series)


@contextlib.contextmanager
def open_dashboards(count: int) -> Iterator[str]:
    """Gives a free address for a daemon's --http. Stops the benchmark if a dashboard never got its page."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    done = threading.Event()
    pages: list[str] = []
    threads = [threading.Thread(target=look, args=(address, f"SIM{i + 1}", done, pages)) for i in range(count)]
    for thread in threads:
        thread.start()
    try:
        yield address
    finally:
        done.set()
        for thread in threads:
            thread.join()
    if len(set(pages)) < count:
        sys.exit("a dashboard got no page")
