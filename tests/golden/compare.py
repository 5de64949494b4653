#!/usr/bin/env python3
"""Compares all that two builds of tickfit write, byte for byte. The second replays on 1, 2 and 7 threads."""

import argparse
import hashlib
import os
import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import golden_cases as golden

CONTEXT_BYTES = 70


def difference(expected: dict[str, bytes], found: dict[str, bytes], ignored: bytes) -> str:
    """Where each output first differs. It is empty if none does."""
    text = ""
    for name in sorted(expected.keys() | found.keys()):
        old, new = expected.get(name, b"(no file)"), found.get(name, b"(no file)")
        if ignored:
            old, new = re.sub(ignored, b"", old), re.sub(ignored, b"", new)
        if old == new:
            continue
        same = len(os.path.commonprefix([old, new]))
        line = old.count(b"\n", 0, same) + 1
        shown = slice(max(0, same - CONTEXT_BYTES), same + CONTEXT_BYTES)
        text += f"  {name}, line {line}:\n    - {old[shown]!r}\n    + {new[shown]!r}\n"
    return text


class Reference:
    """A build whose outputs are kept between runs, with the simulations that both builds read."""

    def __init__(self, executable: Path) -> None:
        self.executable = executable
        key = hashlib.sha256(executable.read_bytes() + Path(golden.__file__).read_bytes()).hexdigest()
        self.folder = golden.ROOT / "build/golden" / key[:16]
        self.inputs = self.folder / "inputs"
        if not self.inputs.exists():
            unfinished = self.folder / "unfinished"
            unfinished.mkdir(parents=True, exist_ok=True)
            golden.make_inputs(executable, unfinished)
            unfinished.rename(self.inputs)

    def outputs_of(self, case: str) -> dict[str, bytes]:
        kept = self.folder / hashlib.sha256(case.encode()).hexdigest()
        if not kept.exists():
            kept.write_bytes(pickle.dumps(golden.outputs_of(self.executable, case, self.inputs, 1)))
        outputs: dict[str, bytes] = pickle.loads(kept.read_bytes())
        return outputs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path, help="the executable whose outputs are right")
    parser.add_argument("candidate", type=Path, help="the executable to check")
    parser.add_argument("-k", default="", metavar="TEXT", help="only the command lines that hold this")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2, 7], metavar="N")
    parser.add_argument("--ignore", default="", metavar="REGEX", help="text that was changed on purpose")
    options = parser.parse_args()
    reference = Reference(options.reference.resolve())

    def agrees(case: str) -> bool:
        expected = reference.outputs_of(case)
        for threads in options.threads if golden.takes_threads(case) else [1]:
            found = golden.outputs_of(options.candidate.resolve(), case, reference.inputs, threads)
            if text := difference(expected, found, options.ignore.encode()):
                print(f"tickfit {case}  (threads: {threads})\n{text}", end="", flush=True)
                return False
        return True

    cases = [case for case in golden.SIMULATED_CASES + golden.market_cases() if options.k in case]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        agreeing = sum(pool.map(agrees, cases))
    print(f"{agreeing} of {len(cases)} command lines give the same bytes")
    return 0 if cases and agreeing == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
