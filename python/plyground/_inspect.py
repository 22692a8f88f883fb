"""Tasks for Inspect, which makes the calls: `inspect eval plyground/chess`, and `plyground/puzzles`."""

import functools
from collections.abc import Sequence
from statistics import fmean
from typing import Any, Literal

import anyio.to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    Content,
    ContentImage,
    ContentText,
)
from inspect_ai.scorer import (
    Metric,
    SampleScore,
    Score,
    Scorer,
    Target,
    accuracy,
    metric,
    scorer,
    stderr,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver

from . import BadInput, Env, Message

_PROTOCOLS = {"stateless": "pgn", "in_context": "conversation", "image": "image"}
_CUT_OFF = {"max_tokens", "model_length"}


@task
def chess(
    stockfish_levels: Sequence[int] | int = (1, 5, 10, 20),
    variant: Literal["stateless", "in_context", "image"] = "stateless",
    stockfish_path: str | None = None,
    max_plies: int | None = None,
    protocol: str | None = None,
) -> Task:
    """A game with each colour against Stockfish at each skill level.

    Args:
        stockfish_levels: Skill levels, from 0 to 20.
        variant: Whether each move is asked for afresh, in one conversation, or with a picture too.
        stockfish_path: Stockfish's program, if it is not found by itself.
        max_plies: Draw a game that gets this long. By default 300.
        protocol: A protocol or a protocol file, in place of the variant's.
    """
    name = variant.replace("-", "_")
    if name not in _PROTOCOLS:
        raise BadInput(f"there is no variant '{variant}'; choose from {', '.join(_PROTOCOLS)}")
    usual = {
        "protocol": protocol or _PROTOCOLS[name],
        "stockfish": stockfish_path,
        "max_plies": max_plies,
    }
    samples = [
        _sample(
            f"level-{level}-{color}",
            f"Play {color.title()} against Stockfish at level {level}.",
            {"opponent": f"stockfish,skill={level}", "color": color, **usual},
        )
        for level in ([stockfish_levels] if isinstance(stockfish_levels, int) else stockfish_levels)
        for color in ("white", "black")
    ]
    return Task(dataset=samples, solver=_play(), scorer=result())


@task
def puzzles(
    count: int = 50,
    seed: int = 1,
    set: str = "fresh",
    theme: str | Sequence[str] = (),
    protocol: str = "fen",
) -> Task:
    """The puzzles that `plyground puzzles` poses with the same flags. The accuracy is the solve rate."""
    settings = {"puzzles": set, "theme": theme, "protocol": protocol}
    if set != "fresh" and count > 0:
        # A set that is too small is refused now, before any call.
        with Env(puzzles=set, theme=theme) as env:
            env.reset(seed=seed, options={"index": count - 1})
    samples = [
        _sample(
            f"puzzle-{index + 1}",
            "Find the best move.",
            settings,
            seed=seed,
            options={"index": index},
        )
        for index in range(count)
    ]
    return Task(dataset=samples, solver=_play(), scorer=solved())


def _mean_of(field: str) -> Metric:
    def mean(scores: list[SampleScore]) -> float:
        return fmean([(one.score.metadata or {})[field] for one in scores] or [0])

    return mean


@metric
def mean_game_length() -> Metric:
    """In moves."""
    return _mean_of("game_length")


@metric
def mean_invalid_moves() -> Metric:
    return _mean_of("invalid_moves")


@scorer(metrics=[accuracy(), stderr(), mean_game_length(), mean_invalid_moves()])
def result() -> Scorer:
    """1 for a win, 0.5 for a draw and 0 for a loss."""
    return _score


@scorer(metrics=[accuracy(), stderr()])
def solved() -> Scorer:
    """1 for a puzzle that is solved."""
    return _score


def _sample(name: str, summary: str, settings: dict[str, Any], **reset: Any) -> Sample:
    # Wrong settings are refused now, before any call.
    Env(**settings)
    return Sample(id=name, input=summary, metadata={"env": settings, "reset": reset})


@solver(name="play")
def _play() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        # An engine's move would hold up the other samples, so the referee is asked from a thread.
        with Env(**state.metadata["env"]) as env:
            messages, info = await anyio.to_thread.run_sync(
                lambda: env.reset(**state.metadata["reset"])
            )
            state.messages = []
            while "result" not in info:
                _catch_up(state, messages)
                state = await generate(state)
                if state.completed:
                    break
                reply, is_cut_off = state.output.completion, state.output.stop_reason in _CUT_OFF
                step = functools.partial(env.step, reply, cut_off=is_cut_off)
                messages, _, _, _, info = await anyio.to_thread.run_sync(step)
        state.store.set("game", dict(info))
        return state

    return solve


def _catch_up(state: TaskState, messages: list[Message]) -> None:
    """Makes the state's messages these. Those that it has stay, with their signed reasoning."""
    wanted = [_converted(message) for message in messages]
    goes_on = len(wanted) > len(state.messages)
    kept = zip(state.messages if goes_on else [], wanted, strict=False)
    same = [own if own.text == new.text else new for own, new in kept]
    state.messages = same + wanted[len(same) :]


def _converted(message: Message) -> ChatMessage:
    content: str | list[Content] = message["content"]
    if not isinstance(message["content"], str):
        text, picture = message["content"]
        content = [ContentText(text=text["text"]), ContentImage(image=picture["image"])]
    if message["role"] == "system":
        return ChatMessageSystem(content=content)
    if message["role"] == "user":
        return ChatMessageUser(content=content)
    return ChatMessageAssistant(content=content)


async def _score(state: TaskState, target: Target) -> Score | None:
    """A game that a limit stopped has no score, since that is no fault of the model's."""
    game = state.store.get("game") or {}
    if game.get("score") is None:
        return None
    metadata = {
        "game_length": (game["plies"] + 1) // 2,
        "invalid_moves": game["invalid_moves"],
        "pgn": game["pgn"],
    }
    return Score(
        value=game["score"], answer=game["result"], explanation=game["detail"], metadata=metadata
    )
