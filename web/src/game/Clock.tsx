import { useEffect, useState } from "preact/hooks";
import { serverNow } from "../api/http";
import type { Side } from "../api/schema";
import { isOfType } from "../api/types";
import { clock } from "../format";
import { classes } from "../ui/classes";
import type { LiveGame } from "./useGame";

const TICK_MS = 200;
const LOW_MS = 20_000;

/** The time that a person has left, or else the time that the side has used. */
export function Clock({ game, side, ply }: { game: LiveGame; side: Side; ply: number }) {
  const { details, entries, turns } = game;
  const isRunning =
    game.isOpen && game.status === "running" && ply === game.plies && turns[ply]?.side === side;

  const [, tick] = useState(0);
  useEffect(() => {
    if (!isRunning) return;
    const timer = setInterval(() => tick(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, [isRunning]);

  const turnBegan =
    entries.findLast(({ type }) => type === "move" || type === "resumed")?.at ??
    Date.parse(details.started_at ?? "");
  const thinkingMs = isRunning ? Math.max(0, serverNow() - turnBegan) || 0 : 0;
  const moves = entries
    .filter(isOfType("move"))
    .slice(0, ply)
    .filter((move) => move.side === side);

  const allowance = details.person === side && details.time_control?.match(/^clock:(\d+)/)?.[1];
  const hasFlagged = details.ending === "time" && ply === game.plies;
  const leftMs = hasFlagged ? 0 : (moves.at(-1)?.clock_ms ?? Number(allowance)) - thinkingMs;
  const usedMs = moves.reduce((sum, move) => sum + move.ms, thinkingMs);
  const meaning = allowance ? "Time left" : "Time used";
  return (
    <span
      class={classes("clock", isRunning && "running", !!allowance && leftMs < LOW_MS && "low")}
      role="timer"
      title={meaning}
      aria-label={meaning}
    >
      {clock(allowance ? leftMs : usedMs)}
    </span>
  );
}
