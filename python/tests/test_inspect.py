import subprocess
import sys
from pathlib import Path
from unittest.mock import AsyncMock

import inspect_ai
import pytest
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.model import ModelAPI, ModelOutput, get_model


@pytest.fixture(autouse=True)
def counting_tokens_offline(monkeypatch):
    """Inspect's mock model counts tokens with a vocabulary that it would download."""
    stub = "from inspect_ai.model import ModelAPI\nasync def count(*_): return 1\nModelAPI.count_tokens = count\n"
    Path("offline.py").write_text(stub + "from inspect_ai._cli.main import main\nmain()")
    monkeypatch.setattr(ModelAPI, "count_tokens", AsyncMock(return_value=1))


def metrics(log):
    return {name: metric.value for name, metric in log.results.scores[0].metrics.items()}


def test_the_command_runs_the_task_with_its_mock_model():
    line = "eval plyground/chess --model mockllm/model -T stockfish_levels=[1,5] --epochs 3 --display none"
    subprocess.run([sys.executable, "offline.py", *line.split()], check=True)
    log = read_eval_log(list_eval_logs("logs")[0])
    assert (log.status, log.eval.task, len(log.samples)) == ("success", "plyground/chess", 12)
    assert {sample.id for sample in log.samples} == {
        f"level-{level}-{color}" for level in (1, 5) for color in ("white", "black")
    }
    assert metrics(log) == {
        "accuracy": 0,
        "stderr": 0,
        "mean_game_length": 0.5,
        "mean_invalid_moves": 6,
    }


@pytest.mark.parametrize(
    ("variant", "lengths", "pictures"),
    [("stateless", [2, 2], 0), ("in_context", [2, 4], 0), ("image", [2, 4], 2)],
)
def test_each_variant_sends_what_its_protocol_does(variant, lengths, pictures):
    sent = []

    def reply(messages, *_):
        if "White" in messages[0].text:
            sent.append(list(messages))
        moves = ["Nf3", "Nc3"] if "White" in messages[0].text else ["resign"]
        return ModelOutput.from_content("mock", f"MOVE: {moves[min(len(sent), len(moves)) - 1]}")

    arguments = {"stockfish_levels": 1, "variant": variant, "max_plies": 4}
    [log] = inspect_ai.eval(
        "plyground/chess",
        get_model("mockllm/model", custom_outputs=reply),
        task_args=arguments,
        display="none",
    )
    assert [len(messages) for messages in sent] == lengths
    assert sum(not isinstance(message.content, str) for message in sent[-1]) == pictures
    assert metrics(log)["accuracy"] == 0.25


def test_puzzles_give_the_solve_rate():
    Path("set.csv").write_text(
        "FEN,Moves\n6k1/5ppp/p7/8/8/8/8/R3K3 b - - 0 30,a6a5 a1a5\n6k1/5ppp/p7/8/8/8/8/R3K3 b - - 0 30,h7h6 a1a6"
    )
    model = get_model(
        "mockllm/model", custom_outputs=lambda *_: ModelOutput.from_content("mock", "MOVE: a1a5")
    )
    [log] = inspect_ai.eval(
        "plyground/puzzles", model, task_args={"set": "set.csv", "count": 2}, display="none"
    )
    assert metrics(log)["accuracy"] == 0.5
