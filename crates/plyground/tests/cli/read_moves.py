"""Checks moves.csv and moves.jsonl against 1.json and 2.json, of which the first is analysed."""

import json
from pathlib import Path

import chess
import pandas as pd
from pandas.testing import assert_frame_equal

moves = pd.read_csv("moves.csv")
games = {number: json.loads(Path(f"{number}.json").read_text()) for number in (1, 2)}

for number, rows in moves.groupby("game"):
    game, board = games[number], chess.Board()
    assert list(rows.ply) == list(range(1, game["plies"] + 1))
    for row in rows.itertuples():
        assert (row.fen, row.san) == (board.fen(), board.san(board.parse_uci(row.uci)))
        board.push_uci(row.uci)
    assert abs(rows.cost_usd.sum() - game["cost_usd"]) < 1e-12 < game["cost_usd"]
    assert rows.output_tokens.sum() == game["output_tokens"]
    assert rows.calls.sum() == game["call_count"]
    assert rows.invalid_attempts.sum() == sum(game["invalid_moves"].values())

analysed, judged = moves[moves.game == 1], pd.DataFrame(games[1]["analysis"]["moves"])
columns = ["best_move", "loss", "phase"]
assert_frame_equal(analysed[columns], judged[columns], check_dtype=False)
assert moves[moves.game == 2].loss.isna().all()
first = moves.iloc[0]
assert (first.invalid_causes, first.calls, first.player) == ("blocked;unreadable", 4, "'=evil\"é")

lines = pd.read_json("moves.jsonl", lines=True)
assert lines.player[0] == '=evil"é'
same = ["game", "ply", "fen", "uci", "loss", "cost_usd", "latency_ms", "result"]
assert_frame_equal(lines[same], moves[same], check_dtype=False)
