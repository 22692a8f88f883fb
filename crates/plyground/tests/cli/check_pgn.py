"""Replays a PGN file with python-chess, and counts the endings on which it agrees with the tags."""

import collections
import json
import sys

import chess
import chess.pgn


def ending_of(board):
    """The rule that ends the game in this position, if any has really occurred."""
    outcome = board.outcome()
    if outcome is not None:
        return outcome.termination.name.lower(), outcome.result()
    if board.is_fifty_moves():
        return "fifty_moves", "1/2-1/2"
    if board.is_repetition(3):
        return "repetition", "1/2-1/2"
    return None


def check(game, max_plies):
    assert not game.errors, game.errors
    board = game.board()
    for move in game.mainline_moves():
        assert ending_of(board) is None, f"play went on after {ending_of(board)}"
        assert board.is_legal(move), move
        board.push(move)
    assert board.ply() == int(game.headers["PlyCount"])
    at_limit = ("move_limit", "1/2-1/2") if board.ply() == max_plies else None
    ours = game.headers["Termination"], game.headers["Result"]
    assert (ending_of(board) or at_limit) == ours, f"game {game.headers['GameId']}: {ours}"
    return ours[0]


def main(path, max_plies):
    endings = collections.Counter()
    with open(path, encoding="utf-8") as pgn:
        while (game := chess.pgn.read_game(pgn)) is not None:
            endings[check(game, max_plies)] += 1
    print(json.dumps(endings))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
