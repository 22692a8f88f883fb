"""Checks that the logs in a folder hold just the calls of requests.json."""

import json
import sys
from pathlib import Path

from inspect_ai.log import list_eval_logs, read_eval_log


def words(messages):
    return [(message.role, message.text) for message in messages]


logs = [read_eval_log(found) for found in list_eval_logs(sys.argv[1])]
assert sorted((log.eval.model, len(log.samples)) for log in logs) == [("a", 2), ("b", 2), ("c", 2)]
assert len({log.eval.eval_id for log in logs}) == 3

logged = []
for log in logs:
    for sample in log.samples:
        calls = [event for event in sample.events if event.event == "model"]
        assert words(sample.messages) == words([*calls[-1].input, calls[-1].output.message])
        logged += [(call.model, words(call.input)) for call in calls]

requests = json.loads(Path("requests.json").read_text())
sent = [(r["model"], [(m["role"], m["content"]) for m in r["messages"]]) for r in requests]
assert sorted(logged) == sorted(sent)
