"""Where the `plyground` command is."""

import functools
import os
from importlib import metadata

from ._errors import Error


def binary() -> str:
    """The one in `PLYGROUND_BIN`, or else the one that came in this package's wheel."""
    return os.environ.get("PLYGROUND_BIN") or _installed()


@functools.cache
def _installed() -> str:
    try:
        files = metadata.files("plyground") or []
    except metadata.PackageNotFoundError:
        files = []
    for file in files:
        if file.name == "plyground":
            return str(file.locate())
    raise Error("the plyground command is missing; install the wheel, or set PLYGROUND_BIN")
