"""Python functions as models.

The command calls one as it would any server: over HTTP, on loopback, at a secret path. So its calls
are recorded, retried and resumed by the same code as any model's.
"""

import asyncio
import functools
import inspect
import json
import os
import queue
import secrets
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import KW_ONLY, dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from ._errors import BadInput

Message = dict[str, Any]
"""A `role` and a `content`, as chat templates take them."""
Chat = Callable[[list[Message]], str | Awaitable[str]]

# A server's empty reply is an outage. A function's is its own, and so an invalid move.
_EMPTY = "(empty)"
_OTHER_PLAYERS = ("scripted", "stockfish", "human")
_OTHER_PREFIXES = ("bot:", "uci:", "cmd:")


@dataclass(frozen=True)
class Function:
    """A function from chat messages to a reply, with the name that its results are kept under."""

    call: Chat
    _: KW_ONLY
    name: str | None = None
    """By default, the function's own."""
    revision: str | None = None
    """Tells checkpoints of one name apart."""

    def __post_init__(self) -> None:
        if not callable(self.call):
            raise BadInput(f"a model is a spec or a function, not {type(self.call).__name__}")

    def is_async(self) -> bool:
        return any(
            inspect.iscoroutinefunction(one) for one in (self.call, type(self.call).__call__)
        )

    def title(self) -> str:
        name = self.name or getattr(self.call, "__name__", type(self.call).__name__)
        if name == "<lambda>" or any("," in part for part in (name, str(self.revision))):
            raise BadInput("a function needs a name= with no comma, to keep its results under")
        if name.lower() in _OTHER_PLAYERS or name.startswith(_OTHER_PREFIXES):
            raise BadInput(
                f"'{name}' names another kind of player; give the function another name="
            )
        return name


class Host(ThreadingHTTPServer):
    """Serves functions to the command. Plain ones run on the thread that calls `work`."""

    request_queue_size = 1024

    def __init__(self, loop: asyncio.AbstractEventLoop | None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.functions: dict[str, Chat] = {}
        self._loop = loop
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._open: set[Future[Any]] = set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
        for future in self._open.copy():
            future.cancel()

    def address_of(self, function: Chat) -> str:
        secret = secrets.token_hex(16)
        self.functions[secret] = function
        return f"http://127.0.0.1:{self.server_address[1]}/{secret}"

    def work(self) -> None:
        """Answers calls until `finish`. Raises whatever a function raises."""
        while job := self._jobs.get():
            job()

    def finish(self) -> None:
        self._jobs.put(None)

    def ask(self, function: Chat, messages: list[Message]) -> str:
        """Waits for a reply. A call that fails gets none, so it can never count as a move."""
        reply: Future[str] = self._track(Future())
        self._jobs.put(lambda: self._start(function, messages, reply))
        return reply.result()

    def handle_error(self, *_: object) -> None:
        """A call that was cancelled or hung up on is the command's to report."""

    def _start(self, function: Chat, messages: list[Message], reply: Future[str]) -> None:
        answer = function(messages)
        if not inspect.isawaitable(answer):
            return _settle(reply, answer)
        loop = self._loop or _own_loop(os.getpid())
        task = self._track(asyncio.run_coroutine_threadsafe(_awaited(answer), loop))
        task.add_done_callback(lambda _: self._jobs.put(lambda: _settle(reply, task.result())))

    def _track(self, future: Future[Any]) -> Future[Any]:
        self._open.add(future)
        future.add_done_callback(self._open.discard)
        return future


class _Handler(BaseHTTPRequestHandler):
    server: Host
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        function = self.server.functions.get(self.path.split("/")[1])
        if not function or not self.path.endswith("/completions"):
            return self.send_error(HTTPStatus.NOT_FOUND)
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        messages = request.get("messages") or [{"role": "user", "content": request["prompt"]}]
        text = self.server.ask(function, messages)
        said = (
            {"message": {"role": "assistant", "content": text}}
            if "messages" in request
            else {"text": text}
        )
        choice = {**said, "finish_reason": "stop"}
        body = json.dumps({"choices": [choice]}, ensure_ascii=False).encode(errors="replace")
        self.send_response(HTTPStatus.OK)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        self.send_error(HTTPStatus.NOT_FOUND)

    def log_message(self, *_: Any) -> None:
        """The command keeps the log."""


def _settle(reply: Future[str], answer: object) -> None:
    if not isinstance(answer, str):
        raise TypeError(
            f"a model's function must return its reply as str, not {type(answer).__name__}"
        )
    reply.set_result(answer if answer.strip() else _EMPTY)


async def _awaited(answer: Awaitable[str]) -> str:
    return await answer


@functools.cache
def _own_loop(_process: int) -> asyncio.AbstractEventLoop:
    """One for the life of a process, since clients hold on to the loop that they first ran in.

    It has its own thread, so it works beside a notebook's.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
