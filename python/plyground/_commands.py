"""The commands, as functions."""

import json
import os
import tempfile
from asyncio import AbstractEventLoop
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar, Unpack, overload

from ._errors import BadInput, Error
from ._flags import (
    EvaluateFlags,
    LeaderboardFlags,
    MoveFlags,
    PuzzleFlags,
    RateFlags,
    ResumeFlags,
    arguments,
)
from ._functions import Chat, Function, Host
from ._process import Command
from ._results import (
    Board,
    Evaluation,
    Leaderboards,
    Move,
    PuzzleBoard,
    PuzzleRow,
    PuzzleScore,
    Rating,
    Row,
)

Model = str | Chat | Function
"""A spec such as `"openai/gpt-5.5,effort=low"`, or a function from chat messages to a reply."""
_Measure = TypeVar("_Measure", Rating, PuzzleScore)

_ASYNC_CONCURRENCY = 8


class _Call(NamedTuple):
    """The keywords that are no flags."""

    name: str | None = None
    revision: str | None = None
    quiet: bool = False
    loop: AbstractEventLoop | None = None


@overload
def rate(
    model: Model,
    *,
    name: str | None = None,
    revision: str | None = None,
    quiet: bool = False,
    loop: AbstractEventLoop | None = None,
    **flags: Unpack[RateFlags],
) -> Rating: ...
@overload
def rate(
    model: list[Model],
    *,
    name: str | None = None,
    revision: str | None = None,
    quiet: bool = False,
    loop: AbstractEventLoop | None = None,
    **flags: Unpack[RateFlags],
) -> list[Rating]: ...
def rate(
    model: Model | list[Model],
    *,
    name: str | None = None,
    revision: str | None = None,
    quiet: bool = False,
    loop: AbstractEventLoop | None = None,
    **flags: Unpack[RateFlags],
) -> Rating | list[Rating]:
    """Finds a model's Elo, with a 95% interval. A list of models shares one budget.

    The keywords are the flags of `plyground rate`, and these:

    Args:
        name: What to keep its results under.
        revision: Tells checkpoints of one name apart.
        quiet: Print no progress, but only warnings.
        loop: The event loop that an async function must run in. Call from another thread then.

    Raises:
        BadInput: If something that was given must be changed.
        Unfinished: If the run is paused. A spent budget is no error, but sets `stopped`.

    An exception of a model's function pauses the run too, and is raised as it is.
    """
    return _measure("rate", Rating, model, _Call(name, revision, quiet, loop), flags)


@overload
def puzzles(
    model: Model,
    *,
    name: str | None = None,
    revision: str | None = None,
    quiet: bool = False,
    loop: AbstractEventLoop | None = None,
    **flags: Unpack[PuzzleFlags],
) -> PuzzleScore: ...
@overload
def puzzles(
    model: list[Model],
    *,
    name: str | None = None,
    revision: str | None = None,
    quiet: bool = False,
    loop: AbstractEventLoop | None = None,
    **flags: Unpack[PuzzleFlags],
) -> list[PuzzleScore]: ...
def puzzles(
    model: Model | list[Model],
    *,
    name: str | None = None,
    revision: str | None = None,
    quiet: bool = False,
    loop: AbstractEventLoop | None = None,
    **flags: Unpack[PuzzleFlags],
) -> PuzzleScore | list[PuzzleScore]:
    """Finds the share of puzzles that a model solves. A list of models gets the same puzzles.

    The keywords are the flags of `plyground puzzles`, and those of `rate`'s own.
    """
    return _measure("puzzles", PuzzleScore, model, _Call(name, revision, quiet, loop), flags)


def evaluate(
    model: Model,
    *,
    name: str | None = None,
    revision: str | None = None,
    quiet: bool = False,
    loop: AbstractEventLoop | None = None,
    **flags: Unpack[EvaluateFlags],
) -> Evaluation:
    """Plays a model against Stockfish or another opponent.

    The keywords are the flags of `plyground eval`, and those of `rate`'s own.
    """
    return Evaluation.of(_play("eval", [model], _Call(name, revision, quiet, loop), flags))


def resume(
    run: int | str,
    function: Chat | None = None,
    *,
    quiet: bool = False,
    loop: AbstractEventLoop | None = None,
    **flags: Unpack[ResumeFlags],
) -> Rating | PuzzleScore | Evaluation | list[Rating] | list[PuzzleScore]:
    """Goes on with a run, and returns what its own call would have. Give its `function` again, if it had one."""
    with Host(loop) as host:
        given = {**flags, "base_url": host.address_of(function)} if function else flags
        try:
            document = _run(["resume", str(run), "--no-tui"], given, host, quiet)
        except Error as error:
            if not function:
                error.add_note(f"If its model was a function: plyground.resume({run}, function)")
            raise
    first = document.get("ratings", [document])[0]
    if "attempted" in first:
        return _each(PuzzleScore, document) if "ratings" in document else PuzzleScore.of(document)
    if "elo" in first:
        return _each(Rating, document) if "ratings" in document else Rating.of(document)
    return Evaluation.of(document)


def leaderboard(**flags: Unpack[LeaderboardFlags]) -> Leaderboards:
    """Rates everybody, over all ranked games and puzzles. The keywords are the command's flags."""
    document = _read(["leaderboard"], flags)
    boards = [Board.of(one, rows=[*map(Row.of, one["rows"])]) for one in document["boards"]]
    of_puzzles = [
        PuzzleBoard.of(one, rows=[*map(PuzzleRow.of, one["rows"])])
        for one in document["puzzle_boards"]
    ]
    return Leaderboards.of(document, boards=boards, puzzle_boards=of_puzzles)


def moves(**flags: Unpack[MoveFlags]) -> list[Move]:
    """A row for each move of the stored games, for `pandas.DataFrame`. The keywords are the filters of `export`."""
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "moves.jsonl")
        _read(["export", "--format=moves", f"--output={path}"], flags)
        with open(path, "rb") as lines:
            return [json.loads(line) for line in lines]


def _measure(
    command: str,
    result: type[_Measure],
    model: Model | list[Model],
    call: _Call,
    flags: Mapping[str, Any],
) -> _Measure | list[_Measure]:
    if isinstance(model, list | tuple):
        return _each(result, _play(command, model, call, flags))
    efforts = flags.get("reasoning_effort") or ""
    if len(efforts.split(",") if isinstance(efforts, str) else efforts) > 1:
        raise BadInput("several efforts give several results; put the model in a list")
    return result.of(_play(command, [model], call, flags))


def _each(result: type[_Measure], document: dict[str, Any]) -> list[_Measure]:
    return [result.of(one, run=document.get("run")) for one in document.get("ratings", [document])]


def _play(
    command: str, models: Sequence[Model], call: _Call, flags: Mapping[str, Any]
) -> dict[str, Any]:
    if call.name and len(models) > 1:
        raise BadInput("name= is for one model; give each its own, as with plyground.Function")
    players = [one if isinstance(one, str | Function) else Function(one) for one in models]
    functions = [one for one in players if isinstance(one, Function)]
    if functions and flags.get("protocol") == "tools":
        raise BadInput("a function returns text, so it cannot play under the protocol tools")
    if len(functions) == len(players) and all(one.is_async() for one in functions):
        flags = {"concurrency": _ASYNC_CONCURRENCY, **flags}
    with Host(call.loop) as host:
        specs = [f"--model={_spec(one, call, host)}" for one in players]
        return _run([command, *specs, "--no-tui"], flags, host, call.quiet)


def _spec(player: str | Function, call: _Call, host: Host) -> str:
    if isinstance(player, str):
        settings = {"name": call.name, "revision": call.revision}
        return player + "".join(
            f",{key}={value}" for key, value in settings.items() if value is not None
        )
    revision = player.revision if call.revision is None else call.revision
    name = Function(player.call, name=call.name or player.name, revision=revision).title()
    spec = f"{name},provider=custom,base_url={host.address_of(player.call)}"
    return spec if revision is None else f"{spec},revision={revision}"


def _read(words: list[str], flags: Mapping[str, Any]) -> dict[str, Any]:
    with Command([*words, *arguments(flags)], quiet=True, at_exit=lambda: None) as command:
        return command.document()


def _run(words: list[str], flags: Mapping[str, Any], host: Host, quiet: bool) -> dict[str, Any]:
    with Command([*words, *arguments(flags)], quiet=quiet, at_exit=host.finish) as command:
        try:
            host.work()
        except BaseException as error:
            command.stop()
            if command.run is not None:
                function = ", function" if host.functions else ""
                error.add_note(
                    f"The run is paused. Continue with: plyground.resume({command.run}{function})"
                )
            raise
        return command.document()
