"""Every Python example of the manual's page on Python runs as it is written."""

import re
import subprocess
import sys

from conftest import ROOT


def test_the_examples_run_in_order():
    examples = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text())
    assert len(examples) >= 4
    subprocess.run([sys.executable, "-c", "\n".join(examples)], check=True)
