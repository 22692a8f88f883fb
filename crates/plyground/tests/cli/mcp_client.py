"""Drives `plyground mcp` with the official SDK. Usage: mcp_client.py PLYGROUND"""

import asyncio
import json
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def play(session):
    async def text(tool, **arguments):
        (block,) = (await session.call_tool(tool, arguments)).content
        return block.text

    async def call(tool, **arguments):
        return json.loads(await text(tool, **arguments))

    assert len((await session.list_tools()).tools) == 7
    assert {"uci": "g1f3", "san": "Nf3"} in (await call("get_board_state"))["legal_moves"]
    assert (await call("validate_move", move="e4"))["uci"] == "e2e4"
    refused = await call("make_move", move="e5")
    assert not refused["success"] and "Na3" in refused["sample_legal_moves"]
    for move in ["f3", "e7e5", "g4", "Qh4"]:
        board = await call("make_move", move=move)
    assert (board["applied_move_san"], board["winner"]) == ("Qh4#", "black")
    status = await call("get_game_status")
    assert (status["termination"], status["result_string"]) == ("CHECKMATE", "0-1")
    assert '[White "Me"]' in await text("export_pgn", white_name="Me")
    assert (await call("reset_game"))["fen"].startswith("rnbqkbnr/pppppppp/8/8/8/8/")

    assert "not on offer" in (await call("new_game", opponent="uci:/bin/sh"))["error"]
    assert "did you mean 'color'" in (await call("new_game", colour="black"))["error"]
    await call("new_game", opponent="scripted")
    board = await call("make_move", move="e4")
    assert board["move_history_san"] == ["e4", board["opponent_move_san"]]
    board = await call("new_game", opponent="stockfish,skill=1", color="black")
    assert (board["turn"], board["move_count"]) == ("black", 1)


async def main():
    server = StdioServerParameters(command=sys.argv[1], args=["mcp", "--log-level", "debug"])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        await play(session)


asyncio.run(main())
