"""The `plyground env` process, which referees all the environments of a Python process."""

import itertools
import json
import os
import select
import subprocess
import threading
import time
from typing import Any

from ._binary import binary
from ._errors import BadInput, Error

_encode = json.JSONEncoder(ensure_ascii=False).encode
_LONGEST_WATCH_SECONDS = 0.0002


class Referee:
    """It ends when its input does, so it never outlives us."""

    _current: "Referee | None" = None
    _starting = threading.Lock()

    def __init__(self) -> None:
        self.numbers = itertools.count()
        self.closed: list[int] = []
        """The episodes that it may forget."""
        self._lock = threading.Lock()
        self._process = subprocess.Popen(
            [binary(), "env"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        assert self._process.stdout
        self._answers = select.poll()
        self._answers.register(self._process.stdout, select.POLLIN)

    @classmethod
    def current(cls) -> "Referee":
        with cls._starting:
            if cls._current is None:
                cls._current = Referee()
            return cls._current

    def ask(self, kind: str, request: dict[str, Any]) -> Any:
        process = self._process
        assert process.stdin and process.stdout
        line = _encode({kind: request}).encode(errors="replace") + b"\n"
        with self._lock:
            try:
                process.stdin.write(line)
                process.stdin.flush()
                self._watch_for_an_answer()
                answer = json.loads(process.stdout.readline())
            except BaseException as error:
                # Its next line might answer this request, so the next one goes to a new process.
                self._discard()
                if isinstance(error, OSError | ValueError):
                    raise Error("the referee's process has ended; try the call again") from error
                raise
        if problem := answer.get("error"):
            raise (BadInput if problem["is_bad_input"] else Error)(problem["message"])
        return answer.get(kind, answer.get("step"))

    def _watch_for_an_answer(self) -> None:
        """Waits a moment without sleeping: waking a core can take longer than a step does."""
        until = time.perf_counter() + _LONGEST_WATCH_SECONDS
        while not self._answers.poll(0) and time.perf_counter() < until:
            os.sched_yield()

    def _discard(self) -> None:
        self._process.kill()
        self._process.wait()
        if Referee._current is self:
            Referee._current = None

    @classmethod
    def _after_a_fork(cls) -> None:
        cls._current = None
        cls._starting = threading.Lock()


os.register_at_fork(after_in_child=Referee._after_a_fork)
