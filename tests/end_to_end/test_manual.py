"""The manual's commands and configs, as they stand on its pages. Its programs have tests beside their subjects."""

import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import zmq
from harness import PATIENCE, ROOT, TICKFIT, Reader, free_endpoint, tickfit

TUTORIALS = [ROOT / "README.md", *sorted((ROOT / "docs/guides").glob("*.md"))]  # These show their commands' output.
PAGES = [*TUTORIALS, *sorted((ROOT / "docs").glob("*.md"))]


def name_of(page):
    return str(page.relative_to(ROOT)).removeprefix("docs/")


# These build or install the product. scripts/test-install runs them, but for enabling the service.
INSTALLERS = ("scripts/", "cmake ", "pip ", "sudo ")
SHORTER = {
    "latency": [
        "--rate",
        "5000",
        "--for",
        "300ms",
        "--warm-up",
        "100ms",
        "--search=false",
        "--window",
        "250",
        "--series",
        "2",
        "--spacing",
        "1s",
    ],
    "watch": ["--for", "1500ms"],
    "publish": ["--speed", "max"],
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def save_configs(page):
    """Saves each config whose first line is a comment with its file's name."""
    for config in blocks(page, "toml"):
        if named := re.match(r"# (\w+\.toml)\n", config):
            Path(named[1]).write_text(config)


def commands_of(page):
    """Each port is swapped for a free one on loopback."""
    text = "".join(blocks(page, "sh")).replace("\\\n", "").replace("/var/tmp/", "")
    text = re.sub(r"(?<=tcp://)(\*|HOST)", "127.0.0.1", text)
    for port in set(re.findall(r"(?:(?<=127\.0\.0\.1:)|(?<=--http ))\d{4}\b", text)):
        text = re.sub(rf"\b{port}\b", free_endpoint().rsplit(":", 1)[1], text)
    return [shlex.split(line, comments=True) for line in text.splitlines() if line and not line.startswith(INSTALLERS)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With the files that the pages take the reader to have."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "market.toml").write_text('fit = "ou"\n')
    for name in ("ticks.csv", "series.csv"):
        tickfit("simulate", "ou", "--ticks", 4000, "-o", name)
    tickfit("simulate", "linear", "--ticks", 6000, "-o", "universe.csv")
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=name_of)
def test_the_commands_run(page, folder, bus):
    others = []
    printed = ""
    daemon = None
    save_configs(page)
    try:
        for program, *words in commands_of(page):
            in_background = words[-1] == "&"
            words = words[:-1] if in_background else words
            if program == "python3":
                others.append(subprocess.Popen([sys.executable, *words]))
                assert in_background or others[-1].wait(PATIENCE) == 0
            elif program == "cmp":
                assert Path(words[0]).read_bytes() == Path(words[1]).read_bytes()
            elif words[0] == "watch" and "--connect" not in words:
                table = tickfit(*words, *SHORTER["watch"], "--connect", daemon.endpoint, "--format", "table").stdout
                assert re.search(r"^series +state", table, re.MULTILINE)
                daemon.finish(signal.SIGINT)
            elif program != "tickfit":
                pytest.fail(f"nothing runs {program}")
            elif words[0] == "run" and "--check" not in words:
                daemon = bus.daemon(*words[1:], *([] if "--feed" in words else ["--feed", free_endpoint()]))
            else:
                command = [TICKFIT, *words, *SHORTER.get(words[0], [])]
                done = subprocess.run(command, capture_output=True, text=True, timeout=5 * PATIENCE, check=False)
                missed = "--max-p99" in words and done.returncode == 1 and "latency_us" in done.stdout
                assert done.returncode == 0 or missed, done.stderr
                assert page in TUTORIALS or not re.search("no series|nothing came", done.stderr)
                printed += done.stdout
        shown = "".join(blocks(page, "text")) if page in TUTORIALS else ""
        assert set(shown.splitlines()) - {"..."} <= set(printed.splitlines()), printed
        for snippet in [block for block in blocks(page, "python") if "curve_serverkey" in block]:
            reader = bus.socket(zmq.SUB)
            exec(snippet, {"bus": reader})
            reader.subscribe("")
            reader.connect(daemon.endpoint)
            assert Reader(reader, daemon).status()["v"] == 1
    finally:
        for each in others:
            each.kill()
            each.wait()


@pytest.mark.parametrize(
    "config", [block for page in PAGES for block in blocks(page, "toml")], ids=lambda text: text[:20]
)
def test_the_configs_are_taken(config, folder):
    (folder / "given.toml").write_text(config)
    if config.startswith("description"):
        (folder / "feed.jsonl").write_text('{"kind":"trade","sym":"A","data":[1767261600,1.5]}\n')
        assert "1.5" in tickfit("inspect", "feed.jsonl", "--layout", "given.toml").stdout
    else:
        assert "4,000 ticks" in tickfit("replay", "ticks.csv", "-c", "given.toml").stderr


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name_of)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
