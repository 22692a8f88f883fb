import copy
import multiprocessing
import os
import pickle
import random
import signal
from pathlib import Path

import plyground
import pytest
from plyground._referee import Referee

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
BACK_RANK = "6k1/5ppp/8/8/8/8/5PPP/R5K1 w - - 0 1"
PUZZLES = """PuzzleId,FEN,Moves,Rating
easy,6k1/5ppp/p7/8/8/8/8/R3K3 b - - 0 30,a6a5 a1a5,500
hard,2k3r1/1ppr4/p6p/4P3/3P1R2/P3P3/1PP4p/2K4R w - - 2 27,f4h4 g8g1 c1d2 g1h1,1500
"""


def play(env, seed=None):
    dice = random.Random(seed)
    _, info = env.reset(seed=seed)
    while "result" not in info:
        _, reward, _, _, info = env.step(dice.choice(info["legal_moves"]))
    return reward, info


def next_messages(env):
    return env.step("MOVE: Nf3")[0]


@pytest.mark.parametrize("variant", ["standard", "chess960"])
@pytest.mark.parametrize(
    "protocol", ["board", "fen", "pgn", "conversation", "completion", "mine.toml"]
)
def test_its_prompts_are_those_of_a_rating(protocol, variant):
    Path("mine.toml").write_text("turn = '{{ fen }}'\nanswer = '<(.*)>'")
    env = plyground.Env("bot:random", protocol, "white", variant=variant, book=True, max_plies=12)
    messages, info = env.reset(seed=5, options={"index": 0})
    calls = []

    def model(sent):
        calls.append(sent)
        return "Kz9" if len(calls) == 1 else "Qa9"

    plyground.rate(
        model, protocol=protocol, variant=variant, seed=5, max_games=1, max_plies=12, quiet=True
    )
    assert len(calls) == 6
    for sent, reply in zip(calls, ["Kz9", *["Qa9"] * 5], strict=True):
        assert messages == sent
        messages, reward, terminated, _, info = env.step(reply)
    assert (reward, terminated, info["ending"]) == (-1, True, "illegal_move")


def test_the_result_is_the_reward_and_the_limit_truncates():
    env = plyground.Env("bot:600", color="white", max_plies=4)
    env.reset(options={"fen": BACK_RANK})
    assert env.step("MOVE: Ra8#")[1:4] == (1, True, False)
    with pytest.raises(plyground.BadInput, match="call reset"):
        env.step("MOVE: e4")
    assert env.reset(seed=1)[1]["fen"] == START
    assert env.step("MOVE: e4")[1:4] == (0, False, False)
    assert "cut off" in env.step("MOVE: d4", cut_off=True)[0][-1]["content"]
    assert env.step("MOVE: Nf3")[1:4] == (0, False, True)


def test_a_seed_decides_its_episodes():
    def games(seed):
        env = plyground.Env("bot:random", variant="chess960", max_plies=20)
        return [play(env, seed)[1]["pgn"], env.reset()[1]["fen"], env.reset()[1]["fen"]]

    assert games(1) == games(1) != games(2)
    assert len(set(games(1))) == 3


@pytest.mark.parametrize("opponent", ["bot:600", "stockfish,skill=0,nodes=100"])
def test_it_goes_on_in_a_copy_in_a_worker_and_after_a_crash(opponent):
    env = plyground.Env(opponent, "conversation", "white")
    env.reset(seed=1)
    env.step("nonsense")
    said = env.step("MOVE: a3")[0]
    copies = [pickle.loads(pickle.dumps(env)), copy.copy(env)]
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as workers:
            assert workers.apply(next_messages, [env])[:-2] == said
    os.kill(Referee.current()._process.pid, signal.SIGKILL)
    with pytest.raises(plyground.Error, match="try the call again"):
        next_messages(env)
    assert [next_messages(one)[:-2] for one in [env, *copies]] == [said] * 3


def test_an_adaptive_opponent_settles_where_the_score_is_even():
    env = plyground.Env("adaptive", color="white")
    env.reset(seed=1)
    scores = []
    for _ in range(120):
        info = env.reset(options={"fen": BACK_RANK})[1]
        wins = info["opponent_elo"] < 500
        while "result" not in info:
            info = env.step("Ra8#" if wins else "resign")[4]
        scores.append(info["score"])
    assert scores[:15] == [1] * 15 and 0.4 <= sum(scores[60:]) / 60 <= 0.6


def test_puzzles_are_those_of_a_run_and_adapt_too():
    Path("set.csv").write_text(PUZZLES)
    for source, flags in [("fresh", {"count": 1}), ("set.csv", {"set": "set.csv", "count": 2})]:
        games = plyground.puzzles("bot:600", seed=3, **flags).games
        env = plyground.Env(puzzles=source)
        for index, game in enumerate(games):
            assert env.reset(seed=3, options={"index": index})[1]["puzzle"] == game["puzzle"]["id"]
            rewards = [env.step(move)[1] for move in game["puzzle"]["solution"][::2]]
            assert rewards[-1] == 1
    env = plyground.Env("adaptive", puzzles="set.csv")
    posed = []
    for _ in range(30):
        posed.append(env.reset()[1]["puzzle"])
        env.step("Rxa5")
    assert posed[0] == "easy" and posed[-2:] in (["easy", "hard"], ["hard", "easy"])


def test_a_move_is_worth_what_it_gives_away_and_an_invalid_one_least():
    fen = "6k1/5ppp/8/8/8/1r6/5PPP/R5K1 w - - 0 1"
    mate, quiet, blunder, illegal = [
        plyground.reward(fen, f"MOVE: {move}") for move in ("Ra8", "h3", "Ra3", "Rb3")
    ]
    assert 0 == mate > quiet > blunder > illegal == plyground.reward(fen, "I pass") == -1
    env = plyground.Env("bot:random", color="white", reward="moves")
    env.reset(options={"fen": fen})
    assert [env.step(move)[1] for move in ("Rb3", "h3")] == [illegal, quiet]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"protocol": "tools"}, "no text for a move"),
        ({"opponent": "scripted"}, "no bot or engine"),
        ({"color": "red"}, "white, black or random"),
        ({"reward": "fast"}, "result"),
        ({"puzzles": "missing.csv"}, "missing.csv"),
    ],
)
def test_bad_settings_are_refused_at_once(settings, cause):
    with pytest.raises(plyground.BadInput, match=cause):
        plyground.Env(**settings)


def test_a_value_of_the_wrong_kind_is_named():
    env = plyground.Env()
    fen = env.reset()[1]["fen"]
    for call, cause in [
        (lambda: env.step(None), "reply: give it as str, not NoneType"),
        (lambda: env.reset(seed=-1), "seed: give a whole number"),
        (lambda: plyground.Env(600), "opponent: give it as str, not int"),
        (lambda: plyground.reward(fen, [{"content": "e4"}]), "reply: give it as str, not list"),
    ]:
        with pytest.raises(plyground.BadInput, match=cause):
            call()
