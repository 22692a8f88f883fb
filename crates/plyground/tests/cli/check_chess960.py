"""Checks starts, moves and last positions with python-chess. Prints how many castlings it saw."""

import json
import sys

import chess


def check(game):
    board = chess.Board.from_chess960_pos(int(game["opening_source"].split(":")[1]))
    assert board.fen() == game["start_fen"] != chess.STARTING_FEN
    castlings = 0
    for event in game["events"]:
        if event["type"] == "move":
            move = board.parse_san(event["san"])
            assert (board.san(move), board.uci(move)) == (event["san"], event["uci"]), event
            castlings += board.is_castling(move)
            board.push(move)
    assert board.fen() == game["fen"], game["id"]
    return castlings


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as lines:
        print(sum(check(json.loads(line)) for line in lines))
