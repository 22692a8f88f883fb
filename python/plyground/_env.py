"""Chess for a trainer: an environment in text, and a reward for single replies."""

import os
import random
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, Self, TypedDict

from ._errors import BadInput
from ._flags import Path
from ._functions import Message
from ._referee import Referee

Variant = Literal["standard", "chess960"]


class Info(TypedDict):
    """What a model is not told, or not in this form."""

    fen: str
    color: Literal["white", "black"]
    plies: int
    legal_moves: list[str]
    """In SAN."""
    invalid_moves: int
    opponent: str
    opponent_elo: float | None
    """Known only for a rung of the ladder."""
    puzzle: NotRequired[str]
    puzzle_rating: NotRequired[int | None]
    themes: NotRequired[list[str]]
    result: NotRequired[str]
    """This and the rest come with the last step."""
    ending: NotRequired[str]
    detail: NotRequired[str]
    score: NotRequired[float | None]
    """1, 0.5 or 0. `None` if too many replies were cut off."""
    pgn: NotRequired[str]


class Env:
    """Games or puzzles in Gymnasium's manner, with the very prompts and rules of `rate`.

    An observation is all the chat messages to send, and an action is the text of the reply. After
    an invalid move the model is asked again. It needs no database, and can be pickled at any step.

    Args:
        opponent: A bot such as `bot:600`, an engine's spec, or `adaptive`, which climbs and descends
            the ladder from one episode to the next so that the score stays near 50%.
        protocol: Any but `tools`, or a protocol file. By default `board`, or for puzzles `fen`.
        color: The model's side. In a puzzle it is the solver's.
        variant: Chess960 starts from a seeded position.
        reward: `result` is 1, 0 or -1 at the end. `moves` gives each reply the value of `reward()`.
        book: Start from a seeded line of the opening book, as `rate` does.
        max_plies: Truncate a game that gets this long, as a draw. By default 300.
        puzzles: Pose puzzles instead: `fresh`, `lichess` or a file. `adaptive` then chooses their rating.
        theme: Only puzzles with one of these.
        stockfish: Stockfish's program, if it is not found by itself.
    """

    def __init__(
        self,
        opponent: str = "bot:600",
        protocol: Path | None = None,
        color: Literal["white", "black", "random"] = "random",
        *,
        variant: Variant = "standard",
        reward: Literal["result", "moves"] = "result",
        book: bool = False,
        max_plies: int | None = None,
        puzzles: Path | None = None,
        theme: str | Sequence[str] = (),
        stockfish: Path | None = None,
    ) -> None:
        self._referee: Referee | None = None
        self._number = 0
        _require_text(opponent=opponent)
        self._settings = _settings(
            opponent=opponent,
            protocol=os.fspath(protocol or ("fen" if puzzles else "board")),
            color=None if color == "random" else color,
            variant=variant,
            reward=reward,
            book=book,
            max_plies=max_plies,
            puzzles=puzzles and os.fspath(puzzles),
            themes=[theme] if isinstance(theme, str) else list(theme),
            stockfish=stockfish and os.fspath(stockfish),
        )
        self._seed: int | None = None
        self._episodes = 0
        self._level: float | None = None
        # All that it takes to play the episode again, in any process. `None` between episodes.
        self._start: dict[str, Any] | None = None
        Referee.current().ask("check", self._settings)

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[list[Message], Info]:
        """Begins an episode. A `seed` decides this one and those that follow.

        `options` may have a `fen` to start from, or an `index`: the place of a puzzle or an opening
        among those of a run with this seed.
        """
        options = options or {}
        if unknown := options.keys() - {"fen", "index"}:
            raise BadInput(f"reset() has no option {unknown.pop()!r}; it has 'fen' and 'index'")
        if seed is not None or self._seed is None:
            self._seed = random.SystemRandom().getrandbits(32) if seed is None else int(seed)
            self._episodes = 0
        if not 0 <= self._seed < 2**64:
            self._seed = None
            raise BadInput("seed: give a whole number from 0 to 2**64 - 1")
        start = {"seed": self._seed, "episode": self._episodes, "level": self._level, **options}
        self._episodes += 1
        self.close()
        first = self._begin({**start, "replies": [], "answers": []})
        if first["terminated"] or first["truncated"]:
            self.close()
            raise BadInput("the game is over before the model's first move; give another start")
        return first["messages"], first["info"]

    def step(
        self, reply: str, *, cut_off: bool = False
    ) -> tuple[list[Message], float, bool, bool, Info]:
        """Plays the move in a reply, and the opponent's. One that was `cut_off` by a limit is not read.

        Returns the next messages, the reward, whether the game has ended by the rules, whether by a
        limit, and the info.
        """
        _require_text(reply=reply)
        start = self._start
        if start is None:
            raise BadInput("no episode is under way; call reset()")
        referee = Referee.current()
        if referee is not self._referee:
            self._begin(start)
        step = referee.ask("step", {"env": self._number, "reply": reply, "cut_off": cut_off})
        start["replies"].append((reply, cut_off))
        if step["answer"]:
            start["answers"].append(step["answer"])
        if step["terminated"] or step["truncated"]:
            self._start = self._referee = None
            self._level = step["level"]
        return step["messages"], step["reward"], step["terminated"], step["truncated"], step["info"]

    def close(self) -> None:
        """Gives up the episode, if one is under way."""
        if self._referee:
            self._referee.closed.append(self._number)
        self._start = self._referee = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_referee"):
            self.close()

    def __getstate__(self) -> dict[str, Any]:
        start = self._start and {
            **self._start,
            **{key: list(self._start[key]) for key in ("replies", "answers")},
        }
        return {**self.__dict__, "_referee": None, "_start": start}

    def _begin(self, start: dict[str, Any]) -> Any:
        """Has this process's referee play an episode as far as `start` has it."""
        referee = Referee.current()
        number = next(referee.numbers)
        closed, referee.closed = referee.closed, []
        first = referee.ask(
            "reset", {"env": number, "settings": self._settings, "start": start, "closed": closed}
        )
        if first["answer"]:
            start["answers"].append(first["answer"])
        self._referee, self._number, self._start = referee, number, start
        return first


def reward(
    fen: str, reply: str, *, protocol: Path = "board", variant: Variant = "standard"
) -> float:
    """How good the move in a reply is: 0 for the best, and less by the expected score that it gives away.

    A reply with no legal move gets -1, which is less than any other. The judge is Plyground's own
    engine, so the value is the same on every machine. The `protocol` says how the move is read.
    """
    _require_text(fen=fen, reply=reply)
    settings = _settings(protocol=os.fspath(protocol), variant=variant)
    return float(
        Referee.current().ask("reward", {"settings": settings, "fen": fen, "reply": reply})
    )


def _require_text(**given: object) -> None:
    for name, value in given.items():
        if not isinstance(value, str):
            raise BadInput(f"{name}: give it as str, not {type(value).__name__}")


def _settings(**given: Any) -> dict[str, Any]:
    usual = {"opponent": "adaptive", "reward": "result", "book": False, "themes": []}
    return {**usual, **given, "folder": os.getcwd()}
