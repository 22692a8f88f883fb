"""One call of the command."""

import json
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import Any, Self

from ._binary import binary
from ._errors import BadInput, Error, Unfinished

_BAD_INPUT = 2
_SECONDS_TO_SAVE = 5


class Command:
    """The command while it runs. Leaving its `with` block stops it as Ctrl-C would."""

    def __init__(self, arguments: list[str], *, quiet: bool, at_exit: Callable[[], None]) -> None:
        self.run: int | None = None
        """The number of its run, once it has said that."""
        self._errors: list[str] = []
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 - It is closed with the block.
        self._process = subprocess.Popen(
            [binary(), *arguments, "--json", "--stop-with-stdin"],
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            # Ctrl-C reaches only us, and we pass it on once.
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._relay, args=(quiet, at_exit), daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        for stream in (self._process.stdin, self._process.stderr, self._output):
            if stream:
                stream.close()

    def stop(self) -> None:
        """Pauses its games, and waits until they are saved."""
        self._process.send_signal(signal.SIGINT)
        try:
            self._process.wait(_SECONDS_TO_SAVE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._reader.join(_SECONDS_TO_SAVE)

    def document(self) -> dict[str, Any]:
        """What it printed, once it has ended. Raises its error, if it had one."""
        code = self._process.wait()
        self._output.seek(0)
        printed = self._output.read()
        document: dict[str, Any] = json.loads(printed) if printed and code >= 0 else {}
        message = "\n".join(self._errors) or f"plyground ended with the code {code}"
        if code == _BAD_INPUT:
            raise BadInput(message)
        if code != 0:
            raise Unfinished(message, document) if "run" in document else Error(message)
        return document

    def _relay(self, quiet: bool, at_exit: Callable[[], None]) -> None:
        """Passes its progress to `sys.stderr`, which a notebook shows and a pipe it does not."""
        try:
            for line in self._process.stderr or ():
                if started := re.match(r"Run (\d+): ", line):
                    self.run = int(started[1])
                if line.startswith("error: "):
                    self._errors.append(line.removeprefix("error: ").rstrip())
                elif not quiet or line.startswith("warning: "):
                    sys.stderr.write(line)
        finally:
            at_exit()
