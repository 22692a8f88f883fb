"""`Env` against `bot:random`, beside a plain python-chess loop that builds the same prompt."""

import random
import time
from collections.abc import Callable

import chess
import plyground

SECONDS = 2
ROUNDS = 5
MAX_PLIES = 300


def prompt_of(board: chess.Board, movetext: list[str]) -> tuple[str, list[str]]:
    legal = sorted(board.san(move).rstrip("+#") for move in board.legal_moves)
    ranks = [f"{8 - at} {rank}" for at, rank in enumerate(str(board).split("\n"))]
    lines = [
        "You are White, and it is your move.",
        f"FEN: {board.fen()}",
        "\n".join([*ranks, "  a b c d e f g h"]),
        "Capital letters are White's pieces.",
        f"Moves so far: {' '.join(movetext) or 'none'}",
        f"Legal moves: {', '.join(legal)}",
    ]
    return "\n\n".join(lines), legal


def push(board: chess.Board, movetext: list[str], move: chess.Move) -> None:
    number = f"{board.fullmove_number}. " if board.turn else ""
    movetext.append(number + board.san(move))
    board.push(move)


def game_of_python_chess(dice: random.Random) -> int:
    board = chess.Board()
    movetext: list[str] = []
    steps = 0
    while not (
        board.is_game_over()
        or board.is_repetition()
        or board.halfmove_clock >= 100
        or board.ply() >= MAX_PLIES
    ):
        if board.turn:
            reply = f"MOVE: {dice.choice(prompt_of(board, movetext)[1])}"
            push(board, movetext, board.parse_san(reply.removeprefix("MOVE: ")))
            steps += 1
        else:
            push(board, movetext, dice.choice(list(board.legal_moves)))
    return steps


def game_of(env: plyground.Env, dice: random.Random) -> int:
    info = env.reset()[1]
    steps = 0
    while "result" not in info:
        info = env.step(f"MOVE: {dice.choice(info['legal_moves'])}")[4]
        steps += 1
    return steps


def steps_a_second(game: Callable[[], int]) -> float:
    began = time.perf_counter()
    steps = 0
    while time.perf_counter() - began < SECONDS:
        steps += game()
    return steps / (time.perf_counter() - began)


def main() -> None:
    env = plyground.Env("bot:random", "board", "white")
    assert env.reset(seed=1)[0][-1]["content"] == prompt_of(chess.Board(), [])[0]
    dice = random.Random(1)
    games = [lambda: game_of(env, dice), lambda: game_of_python_chess(dice)]
    rounds = [[steps_a_second(game) for game in games] for _ in range(ROUNDS)]
    ours, theirs = [sorted(speeds)[ROUNDS // 2] for speeds in zip(*rounds, strict=True)]
    print(
        f"Env: {ours:,.0f} steps a second; python-chess: {theirs:,.0f}; ratio {ours / theirs:.1f}"
    )


if __name__ == "__main__":
    main()
