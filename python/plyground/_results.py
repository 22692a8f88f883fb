"""What the commands find. The fields are those of their JSON, which docs/data.md explains."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Self, TypedDict


@dataclass(frozen=True)
class _Result:
    json: dict[str, Any] = field(repr=False)
    """All of it, as the command prints it. Any of its keys can also be read as an attribute."""

    @classmethod
    def of(cls, json: dict[str, Any], **own: Any) -> Self:
        names = (one.name for one in dataclasses.fields(cls))
        return cls(**{**{name: json.get(name) for name in names}, **own, "json": json})

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["json"][name]
        except KeyError:
            raise AttributeError(f"{type(self).__name__} has no field '{name}'") from None


@dataclass(frozen=True)
class _OfARun(_Result):
    run: str | None
    """`None` under `dry_run`, whose fields are others, such as `estimated_cost_usd`."""
    call_count: int
    cost_usd: float | None
    """`None` if it is unknown, as a function's is."""


@dataclass(frozen=True)
class Rating(_OfARun):
    """A rating at games. A side of its 95% interval is `None` where it is open."""

    model: str
    elo: float | None
    low: float | None
    high: float | None
    wins: int
    draws: int
    losses: int
    forfeits: int
    unscored: int
    provisional: bool
    stopped: str | None


@dataclass(frozen=True)
class PuzzleScore(_OfARun):
    """A share of puzzles solved. Only a rated set gives a `rating`, which is on a scale of its own."""

    model: str
    attempted: int
    solved: int
    illegal: int
    solve_rate: float | None
    solve_rate_low: float | None
    solve_rate_high: float | None
    rating: float | None
    low: float | None
    high: float | None
    stopped: str | None


@dataclass(frozen=True)
class Evaluation(_OfARun):
    """Results against Stockfish or another opponent. The `score` counts a draw as half a win."""

    wins: int
    draws: int
    losses: int
    unscored: int
    score: float | None
    stderr: float | None


@dataclass(frozen=True)
class Row(_Result):
    """One player on a leaderboard of games."""

    rank: int
    name: str
    contestant: str
    revision: str | None
    elo: float | None
    low: float | None
    high: float | None
    games: int
    rung: bool


@dataclass(frozen=True)
class PuzzleRow(_Result):
    """One player on a leaderboard of puzzles."""

    rank: int
    name: str
    contestant: str
    revision: str | None
    attempted: int
    solve_rate: float | None
    rating: float | None


@dataclass(frozen=True)
class Board(_Result):
    name: str
    era: int
    rows: list[Row]


@dataclass(frozen=True)
class PuzzleBoard(_Result):
    name: str
    era: int
    rows: list[PuzzleRow]


@dataclass(frozen=True)
class Leaderboards(_Result):
    boards: list[Board]
    puzzle_boards: list[PuzzleBoard]


class Move(TypedDict):
    """One move of a stored game. `analyse` fills in `best_move`, `loss`, `loss_cp` and `judgement`."""

    game: str
    run: str
    ply: int
    side: str
    player: str
    opponent: str
    fen: str
    uci: str
    san: str
    book: bool
    invalid_attempts: int
    invalid_causes: str
    best_move: str | None
    loss: float | None
    loss_cp: int | None
    judgement: str | None
    phase: str
    calls: int
    input_tokens: int | None
    output_tokens: int | None
    reasoning_tokens: int | None
    latency_ms: int
    cost_usd: float | None
    result: float | None
    ending: str | None
    board: str
    contestant: str
    ranked: bool
    excluded: str | None
