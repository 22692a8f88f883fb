"""Tests run on the installed wheel if there is one. Else on the source, and `PLYGROUND_BIN`."""

import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def lay_out_as_installed(folder):
    """Inspect finds a task by its package's entry point, and names it only if that is installed."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    about = folder / "plyground-0.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Name: plyground\nVersion: 0\n")
    module = project["entry-points"]["inspect_ai"]["plyground"]
    (about / "entry_points.txt").write_text(f"[inspect_ai]\nplyground = {module}\n")
    for package in ("plyground", "plyground_chess"):
        (folder / package).symlink_to(ROOT / "python" / package)
    sys.path.insert(0, str(folder))
    os.environ["PYTHONPATH"] = str(folder)


if not importlib.util.find_spec("plyground"):
    SCRATCH = tempfile.TemporaryDirectory()
    lay_out_as_installed(Path(SCRATCH.name) / "site-packages")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.delenv("PLYGROUND_DB", raising=False)


def command(line):
    words = [sys.executable, "-m", "plyground", *line.split(), "--json"]
    return json.loads(subprocess.run(words, check=True, capture_output=True).stdout)


def first_legal_move(messages):
    return "MOVE: " + re.search(r"Legal moves: ([^,\n]+)", messages[-1]["content"])[1]
