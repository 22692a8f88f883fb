"""The commands' flags as keywords: `max_games=20` is `--max-games 20`. docs/commands.md explains each."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

Path = str | os.PathLike[str]
Several = str | Sequence[str]
"""A flag that may be repeated."""


class Everywhere(TypedDict, total=False):
    db: Path
    log_format: str
    log_level: str


class Selection(Everywhere, total=False):
    tag: Several
    run: int | Sequence[int]
    since: str


class RunFlags(Everywhere, total=False):
    concurrency: int
    seed: int
    stockfish: Path
    budget: float
    game_budget: float
    call_budget: float
    day_budget: float
    patience: str | float
    tag: Several
    dry_run: bool
    provider: str
    base_url: str
    api_key: str
    api_key_env: str
    protocol: Path
    reasoning_effort: Several
    temperature: float
    max_tokens: int
    context_window: int
    no_stream: bool
    param: Several | Mapping[str, Any]
    header: Several | Mapping[str, str]
    service_tier: str
    timeout_seconds: int
    idle_timeout_seconds: int
    price: str | tuple[float, ...]
    prompt_file: Path


class GameFlags(RunFlags, total=False):
    variant: Literal["standard", "chess960"]
    max_plies: int


class ResumeFlags(GameFlags, total=False):
    precision: float
    max_games: int


class RateFlags(ResumeFlags, total=False):
    reuse: bool
    openings_file: Path


class PuzzleFlags(RunFlags, total=False):
    set: Path
    count: int
    precision: float
    theme: Several
    mirror: bool


class EvaluateFlags(GameFlags, total=False):
    elo: int
    opponent: str
    color: Literal["white", "black", "both"]
    games: int
    openings_file: Path
    output_dir: Path
    stockfish_levels: Sequence[int]
    epochs: int


class LeaderboardFlags(Selection, total=False):
    board: str
    era: int
    time_control: str
    anchor: Several | Mapping[str, float]
    no_rungs: bool
    output_dir: Path


class MoveFlags(Selection, total=False):
    player: str
    result: str
    ending: str
    limit: int


_WITH_COMMAS = {"price", "stockfish_levels"}


def arguments(flags: Mapping[str, Any]) -> list[str]:
    """A keyword that is `None` or `False` is left out."""
    return [word for name, value in flags.items() for word in _words(name, value)]


def _words(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if isinstance(value, Mapping):
        is_header = name == "header"
        values = [
            f"{key}: {own}" if is_header else f"{key}={json.dumps(own)}"
            for key, own in value.items()
        ]
    elif isinstance(value, Sequence) and not isinstance(value, str):
        values = [",".join(map(str, value))] if name in _WITH_COMMAS else list(value)
    else:
        values = [os.fspath(value) if isinstance(value, os.PathLike) else value]
    return [f"{flag}={one}" for one in values]
