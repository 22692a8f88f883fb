"""How well does a language model play chess?

`rate`, `puzzles` and `evaluate` measure a model, which is a spec or a Python function.
`leaderboard` and `moves` read what they stored. `Env` and `reward` are for training.

    >>> import plyground
    >>> rating = plyground.rate("scripted", seed=1)
    >>> print(rating.elo, rating.low, rating.high)

The work is done by the `plyground` command, which this package installs and starts.
"""

from ._commands import evaluate, leaderboard, moves, puzzles, rate, resume
from ._env import Env, Info, reward
from ._errors import BadInput, Error, Unfinished
from ._functions import Function, Message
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

__all__ = [
    "BadInput",
    "Board",
    "Env",
    "Error",
    "Evaluation",
    "Function",
    "Info",
    "Leaderboards",
    "Message",
    "Move",
    "PuzzleBoard",
    "PuzzleRow",
    "PuzzleScore",
    "Rating",
    "Row",
    "Unfinished",
    "evaluate",
    "leaderboard",
    "moves",
    "puzzles",
    "rate",
    "resume",
    "reward",
]
