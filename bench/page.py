"""Keeps docs/performance.md: a heading with the machine, then a section for each part of the comparison."""

import contextlib
import inspect
import io
import os
import platform
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from running import ROOT, output_of

PAGE = ROOT / "docs/performance.md"
Part = Callable[[], None]


def heading() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    compiler = output_of("c++", "--version").splitlines()[0]
    return (
        "# Performance\n\n"
        "`scripts/bench` writes this page; it needs micromamba, to install the peers from conda-forge. Each section is "
        "from one\nrun, so compare ratios and not seconds. A figure is the best of several, unless it is a latency.\n\n"
        f"Machine: {os.cpu_count()} cores of {processor[1] if processor else platform.machine()}, "
        f"with the `release` preset and {compiler}.\n"
    )


def section_of(part: Part) -> str:
    """What it prints, with its docstring as the method under the first heading."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        part()
    title, _, tables = printed.getvalue().strip().partition("\n")
    return f"\n{title}\n\n{inspect.getdoc(part)}\n{tables}\n"


def rewrite(part: Part, order: Sequence[Part]) -> None:
    """Runs the part and replaces its section; the others stay."""
    text = section_of(part)
    print(text, flush=True)
    _, *pieces = re.split(r"\n<!-- (\w+) -->", PAGE.read_text())
    sections = dict(zip(pieces[::2], pieces[1::2], strict=True)) | {part.__name__: text}
    names = [each.__name__ for each in order if each.__name__ in sections]
    PAGE.write_text(heading() + "".join(f"\n<!-- {name} -->{sections[name]}" for name in names))
