"""Checks request bodies against the vendors' own SDK types. Usage: validate_requests.py FILE

FILE is a JSON list of {"provider", "path", "body"}.
"""

import json
import re
import sys
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from anthropic.types.message_create_params import MessageCreateParams
from google.genai import types as gemini
from openai.types import completion_create_params as completions
from openai.types.chat import completion_create_params as chat
from openai.types.responses.response_create_params import ResponseCreateParams
from openrouter.components import ChatRequest
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import SchemaValidator

Body = dict[str, Any]
Check = Callable[[Body], object]


class GeminiRequest(BaseModel, alias_generator=to_camel, val_json_bytes="base64"):
    """The SDK has types for the parts of a request, but none for the whole."""

    contents: list[gemini.Content]
    system_instruction: gemini.Content | None = None
    tools: list[gemini.Tool] | None = None
    generation_config: gemini.GenerationConfig | None = None
    continuation_token: bytes | None = None


def eager(schema: Any) -> Any:
    """Turns each `Iterable` into a list: pydantic checks its items only when they are read."""
    if isinstance(schema, list):
        return [eager(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    copy = {key: eager(value) for key, value in schema.items()}
    return copy | {"type": "list"} if copy.get("type") == "generator" else copy


@cache
def validator(sdk_type: Any) -> SchemaValidator:
    return SchemaValidator(eager(TypeAdapter(sdk_type).core_schema))


def strictly(sdk_type: Any) -> Check:
    return lambda body: validator(sdk_type).validate_python(body, strict=True, extra="forbid")


def check_gemini(body: Body) -> None:
    # The SDK only warns of a value that an enum lacks.
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        GeminiRequest.model_validate_json(json.dumps(body), strict=True, extra="forbid")


def check_openrouter(body: Body) -> None:
    request = ChatRequest.model_validate(body, strict=True, extra="forbid")
    # Its open unions are lenient whatever we ask, but lose what they do not know.
    check_kept(body, request.model_dump(by_alias=True), "body")


def check_kept(sent: Any, kept: Any, where: str) -> None:
    if isinstance(sent, dict) and isinstance(kept, dict):
        for key, value in sent.items():
            check_kept(value, kept.get(key), f"{where}.{key}")
    elif isinstance(sent, list) and isinstance(kept, list):
        for index, pair in enumerate(zip(sent, kept, strict=True)):
            check_kept(*pair, f"{where}.{index}")
    elif sent != kept:
        raise ValueError(f"{where}: the SDK does not keep {sent!r}")


TURN = {"role": "user", "content": "e4"}
CHAT = {"model": "m", "messages": [TURN]}
GEMINI = {"contents": [{"role": "user", "parts": [{"text": "e4"}]}]}

# The provider, a pattern for the path, the check, and a right body. The first that fits is used.
ROUTES: list[tuple[str, str, Check, Body]] = [
    ("openai", "/responses", strictly(ResponseCreateParams), {"model": "m", "input": [TURN]}),
    ("openai", "/chat/completions", strictly(chat.CompletionCreateParams), CHAT),
    (
        "openai",
        "/completions",
        strictly(completions.CompletionCreateParams),
        {"model": "m", "prompt": "e4"},
    ),
    ("anthropic", "/v1/messages", strictly(MessageCreateParams), CHAT | {"max_tokens": 1}),
    (
        "gemini",
        r"/v1beta/models/[^/]+:(generateContent|streamGenerateContent\?alt=sse)",
        check_gemini,
        GEMINI,
    ),
    ("openrouter", "/chat/completions", check_openrouter, CHAT),
]


def describe(error: ValidationError) -> str:
    """Every branch of a union complains, so what is likeliest to be the fault comes first."""
    errors = error.errors()
    tags = [("type",), ("role",), ("stream",)]
    unmeant = {e["loc"][:-1] for e in errors if e["loc"][-1:] in tags}
    errors.sort(key=lambda e: (sum(e["loc"][: len(u)] == u for u in unmeant), -len(e["loc"])))
    lines = []
    for found in errors[:4]:
        where = ".".join(str(step) for step in found["loc"] if "[" not in str(step))
        lines.append(f"{where}: {found['msg']}, got {found['input']!r:.100}")
    return "\n  ".join(lines)


def mismatch(check: Check, body: Body) -> str | None:
    try:
        check(body)
    except ValidationError as error:
        return describe(error)
    except (ValueError, UserWarning) as error:
        return str(error)
    return None


def prove_that_checks_can_fail() -> None:
    for provider, path, check, right in ROUTES:
        if problem := mismatch(check, right):
            sys.exit(f"the check of {provider} {path} refuses a right body:\n  {problem}")
        for old, new in [("{", '{"unknown": 1, '), ('"e4"', '"e4", "unknown": 1'), ('"e4"', "4")]:
            wrong = json.dumps(right).replace(old, new, 1)
            if not mismatch(check, json.loads(wrong)):
                sys.exit(f"the check of {provider} {path} accepts {wrong}")


def problem_with(provider: str, path: str, body: Body) -> str | None:
    for name, pattern, check, _ in ROUTES:
        if name == provider and re.search(f"{pattern}$", path):
            return mismatch(check, body)
    return "the SDK has no such path"


def main() -> None:
    prove_that_checks_can_fail()
    requests = json.loads(Path(sys.argv[1]).read_text())
    problems = [
        f"request {index}, {request['provider']} {request['path']}:\n  {problem}"
        for index, request in enumerate(requests)
        if (problem := problem_with(request["provider"], request["path"], request["body"]))
    ]
    if problems or not requests:
        sys.exit("\n".join(problems) or "there are no requests to check")
    print(f"{len(requests)} requests match their SDKs")


if __name__ == "__main__":
    main()
