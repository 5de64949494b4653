import re
import subprocess
import sys
import textwrap

import pytest
from command import ROOT


def test_the_examples_of_the_manual_run(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    # Dask's workers import the script, and would race to write its files.
    (tmp_path / "manual.py").write_text('if __name__ == "__main__":\n' + textwrap.indent("\n".join(blocks), "    "))
    # Dask logs an error if a worker's heartbeat meets the closing of its cluster, so only warnings count as faults.
    command = [sys.executable, "manual.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    assert float(re.search(r"AAA +(\S+)", done.stdout)[1]) == pytest.approx(30, rel=0.3)
