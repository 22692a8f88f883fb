import asyncio
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time

import plyground
import pytest
from conftest import command, first_legal_move
from plyground import _flags


def test_a_spec_gives_what_the_command_does():
    rating = plyground.rate("scripted", seed=1, max_games=4, tag=["a", "b"])
    printed = command("rate --model scripted --seed 1 --max-games 4 --db other.sqlite3")
    assert (rating.elo, rating.low, rating.high) == (
        printed["elo"],
        printed["low"],
        printed["high"],
    )
    assert rating.scale_margin == printed["scale_margin"]
    assert pickle.loads(pickle.dumps(rating)) == rating
    [row] = plyground.leaderboard(tag="b", no_rungs=True).boards[0].rows
    assert (row.name, row.games) == ("scripted", 4)
    moves = plyground.moves(run=1)
    assert len(moves) == sum(game["plies"] for game in rating.games)
    assert moves[0].keys() == plyground.Move.__annotations__.keys()
    assert plyground.rate("scripted", dry_run=True).planned_games > 4


def test_a_function_is_called_on_this_thread_and_its_games_are_stored():
    calls = []

    def model(messages):
        calls.append((threading.current_thread(), messages))
        return first_legal_move(messages)

    other = plyground.Function(first_legal_move, name="m", revision="step-2")
    first, second = plyground.rate([model, other], max_games=2, max_plies=20)
    assert (first.model, first.call_count, first.cost_usd) == ("model", len(calls), None)
    assert {thread for thread, _ in calls} == {threading.current_thread()}
    assert [message["role"] for message in calls[0][1]] == ["system", "user"]
    assert "revision=step-2" in str(second.games[0]["contestants"])
    assert command("verify")["problems"] == []


def test_an_async_function_works_within_a_running_loop_and_overlaps_its_calls():
    open_calls = []

    async def model(messages):
        open_calls.append(asyncio.get_running_loop())
        while len(open_calls) < 4:
            await asyncio.sleep(0.01)
        return first_legal_move(messages)

    flags = {"opponent": "bot:random", "games": 4, "max_plies": 2}

    async def notebook():
        assert plyground.evaluate(model, **flags).draws == 4
        own = asyncio.get_running_loop()
        await asyncio.to_thread(plyground.evaluate, model, loop=own, **flags)
        assert open_calls[0] is not own and open_calls[-1] is own

    asyncio.run(notebook())


@pytest.mark.parametrize("is_async", [False, True])
def test_an_exception_is_raised_and_is_a_pause_and_never_a_loss(is_async):
    def fails(messages):
        if "Moves so far: none" not in messages[-1]["content"]:
            raise MemoryError("out of memory")
        return first_legal_move(messages)

    async def fails_later(messages):
        return fails(messages)

    with pytest.raises(MemoryError, match=r"plyground.resume\(1, function\)"):
        plyground.evaluate(
            fails_later if is_async else fails, opponent="bot:random", games=1, max_plies=6
        )
    [game] = command("games list")["games"]
    assert (game["status"], game["plies"], game["invalid_moves"]["white"]) == ("paused", 2, 0)
    assert plyground.resume(1, first_legal_move).draws == 1


def test_an_empty_reply_is_the_models_own_and_a_wrong_type_is_not():
    assert (
        plyground.evaluate(lambda _: "", name="mute", opponent="bot:random", games=1).forfeits == 1
    )
    with pytest.raises(TypeError, match="must return its reply as str, not NoneType"):
        plyground.puzzles(lambda _: None, name="none", count=1)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_run_outlives_its_caller(how):
    script = "import plyground; plyground.rate('scripted,pace=1000')"
    with subprocess.Popen(
        [sys.executable, "-c", script], stderr=subprocess.PIPE, text=True
    ) as caller:
        assert caller.stderr.readline().startswith("Run 1")
        os.kill(caller.pid, how)
        assert how == signal.SIGKILL or "plyground.resume(1)" in caller.stderr.read()
    deadline = time.monotonic() + 30
    while command("status")["runs"][0]["status"] != "paused":
        assert time.monotonic() < deadline


def test_bad_input_and_a_pause_have_their_own_exceptions():
    with pytest.raises(ValueError, match="max-games"):
        plyground.rate("scripted", max_game=3)
    with pytest.raises(plyground.BadInput, match="needs a name="):
        plyground.rate(lambda _: "e4")
    with pytest.raises(plyground.BadInput, match="another kind of player"):
        plyground.rate(lambda _: "e4", name="Scripted")
    with pytest.raises(plyground.BadInput, match="a spec or a function, not NoneType"):
        plyground.rate(None)
    with pytest.raises(plyground.Unfinished, match="the program failed") as paused:
        plyground.rate("cmd:false", patience=0)
    assert paused.value.run == 1


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("rate", _flags.RateFlags),
        ("puzzles", _flags.PuzzleFlags),
        ("eval", _flags.EvaluateFlags),
        ("resume", _flags.ResumeFlags),
        ("leaderboard", _flags.LeaderboardFlags),
        ("export", _flags.MoveFlags),
    ],
)
def test_the_typed_keywords_are_the_commands_flags(name, keywords):
    words = [sys.executable, "-m", "plyground", name, "--help"]
    text = subprocess.run(words, check=True, capture_output=True, text=True).stdout
    flags = {flag.replace("-", "_") for flag in re.findall(r"(?m)^ +(?:-\w, )?--([\w-]+)", text)}
    ours = {"model", "json", "help", "no_tui", "format", "output", "calls", "anchors_dir"}
    assert set(keywords.__annotations__) == flags - ours
