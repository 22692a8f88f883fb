"""The real `verifiers` plays games. It is too heavy for `make test`, so `make check-packages` runs this."""

import json
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import plyground
import pytest


class Provider(BaseHTTPRequestHandler):
    """It moves its knight out and back."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request["messages"])
        said = {
            "role": "assistant",
            "content": "MOVE: Ng1" if "1. Nf3" in str(request) else "MOVE: Nf3",
        }
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        head = {"id": "1", "created": 1, "model": "m", "usage": usage}
        is_a_stream = request.get("stream")
        part, kind = (
            ("delta", "chat.completion.chunk") if is_a_stream else ("message", "chat.completion")
        )
        choice = {"index": 0, "finish_reason": "stop", part: said}
        body = json.dumps({**head, "object": kind, "choices": [choice]})
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if is_a_stream else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if is_a_stream else body).encode())


@pytest.mark.parametrize("protocol", ["conversation", "board"])
def test_a_rollout_has_the_prompts_and_the_reward_of_env(protocol, monkeypatch):
    monkeypatch.setenv("FAKE_KEY", "none")
    settings = {
        "protocol": protocol,
        "color": "white",
        "book": False,
        "max_plies": 4,
        "reward": "moves",
    }
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as provider:
        provider.requests = []
        Thread(target=provider.serve_forever, daemon=True).start()
        line = f"plyground-chess --model m -n 1 -r 1 --no-push --no-rich --output-dir out --client.api-key-var FAKE_KEY --client.base-url http://127.0.0.1:{provider.server_port}/v1"
        own = [
            f"--env.taskset.{name.replace('_', '-')}={value}" for name, value in settings.items()
        ]
        subprocess.run([Path(sys.executable).with_name("vf-eval"), *line.split(), *own], check=True)
        provider.shutdown()

    env = plyground.Env(**settings)
    first = env.reset(seed=0)[0]
    second, reward, *_ = env.step("MOVE: Nf3")
    reward += env.step("MOVE: Ng1")[1]
    assert provider.requests == [first, second]
    [episode] = map(json.loads, next(Path("out").rglob("traces.jsonl")).read_text().splitlines())
    assert reward < 0 and all(
        str(reward) in json.dumps(trace["rewards"]) for trace in episode["traces"]
    )
