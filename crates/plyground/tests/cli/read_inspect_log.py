"""Checks an exported log against played.json. Usage: read_inspect_log.py FOLDER"""

import json
import sys
from pathlib import Path

from inspect_ai.log import list_eval_logs, read_eval_log

played = json.loads(Path("played.json").read_text())
(found,) = list_eval_logs(sys.argv[1])
log = read_eval_log(found)

names = [f"level-{level}-{side}" for level in (1, 10) for side in ("white", "black")]
assert {(s.id, s.epoch) for s in log.samples} == {(n, e) for n in names for e in (1, 2)}
assert {message.role for message in log.samples[0].messages} == {
    "system",
    "user",
    "assistant",
    "tool",
}
assert log.samples[0].events[0].data.startswith("White plays")
assert sum(s.scores["result"].value for s in log.samples) / 8 == played["score"]

metrics = {name: metric.value for name, metric in log.results.scores[0].metrics.items()}
assert metrics == {
    "accuracy": played["score"],
    "stderr": played["stderr"],
    "mean_game_length": played["mean_moves"],
    "mean_invalid_moves": played["mean_invalid_moves"],
}
assert log.stats.model_usage["scripted"].output_tokens == played["output_tokens"]
assert read_eval_log(found, header_only=True).status == "success"
