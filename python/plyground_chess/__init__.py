"""Plyground's games and puzzles as an environment of the `verifiers` library: `vf-eval plyground-chess`."""

import asyncio
import itertools
from collections.abc import Iterator
from typing import Any, Literal

import plyground
import verifiers.v1 as vf
from verifiers.v1.harnesses.null import NullHarnessConfig

__all__ = ["ChessEnv", "ChessTaskset"]


class ChessConfig(vf.TasksetConfig):
    """The keywords of `plyground.Env`. One conversation for a whole game costs this library the least."""

    opponent: str = "bot:600"
    protocol: str = "conversation"
    color: Literal["white", "black", "random"] = "random"
    variant: Literal["standard", "chess960"] = "standard"
    reward: Literal["result", "moves"] = "result"
    book: bool = True
    max_plies: int | None = None
    puzzles: str | None = None
    theme: tuple[str, ...] = ()


class ChessData(vf.TaskData):
    seed: int
    settings: dict[str, Any]


class ChessTask(vf.Task[ChessData, vf.State, vf.TaskConfig]):
    """One seeded game. Its rollouts have the same start, so a trainer can compare them."""


class ChessTaskset(vf.Taskset[ChessTask, ChessConfig]):
    INFINITE = True

    def load(self) -> Iterator[ChessTask]:
        settings = {name: getattr(self.config, name) for name in ChessConfig.__annotations__}
        if settings["opponent"] == "adaptive":
            raise plyground.BadInput("rollouts share nothing here, so none can adapt; name a bot")
        plyground.Env(**settings)
        for seed in itertools.count():
            yield ChessTask(
                ChessData(name=f"chess-{seed}", seed=seed, settings=settings), self.config.task
            )


class ChessEnvConfig(vf.EnvConfig):
    # The model gets no tools, so it needs no sandbox. Nor is anything added to its prompt.
    player: vf.AgentConfig = vf.AgentConfig(
        harness=NullHarnessConfig(id="null"), runtime=vf.SubprocessConfig(), network_notice=False
    )


class ChessEnv(vf.Env[ChessEnvConfig]):
    """Each conversation of a game is a trace, and each gets the sum of the game's rewards."""

    async def run(self, task: Any, agents: Any) -> None:
        traces = []
        total = 0.0
        with plyground.Env(**task.data.settings) as env:
            messages, info = await asyncio.to_thread(env.reset, seed=task.data.seed)
            while "result" not in info:
                system = messages[0]["content"] if len(messages) > 1 else None
                async with agents.player.interaction(task.with_data(system_prompt=system)) as talk:
                    traces.append(talk.trace)
                    told = 0
                    while len(messages) > told and "result" not in info:
                        told = len(messages)
                        segment = await talk.turn(messages[-1]["content"])
                        if segment.terminated:
                            raise RuntimeError(
                                "the rollout stopped before the game did, so it has no reward"
                            )
                        messages, reward, _, _, info = await asyncio.to_thread(
                            env.step, segment.last_reply
                        )
                        total += reward
        for trace in traces:
            trace.record_reward("chess", total, 1.0)
            trace.info["game"] = dict(info)
