import type { Entry, Side } from "../api/schema";
import type { EntryOf } from "../api/types";
import { after, type Position, positionAt, readUci } from "../chess/position";

/** All that led to one ply. */
export interface Turn {
  /** From 1. */
  ply: number;
  side: Side;
  before: Position;
  /** The number of the previous move's event. */
  startsAfter: number;
  entries: Entry[];
  /** The last turn has none: it is under way, or the game ended in it. */
  move?: EntryOf<"move">;
}

const CAN_TRAIL_A_MOVE = new Set<Entry["type"]>([
  "tool_result",
  "draw_offer",
  "chat",
  "held_chat",
  "blocked_chat",
]);

/** The turns are split anew with every entry, but no move is played twice. */
const reached = new WeakMap<Entry, Position>();

/** One turn for each ply and one more, split exactly as the server splits them. */
export function turnsOf(startFen: string | null, entries: Entry[]): Turn[] {
  const begin = (ply: number, before: Position, startsAfter: number): Turn => ({
    ply,
    side: before.chess.turn,
    before,
    startsAfter,
    entries: [],
  });
  let current = begin(1, positionAt(startFen), 0);
  const turns = [current];
  for (const entry of entries) {
    const previous = turns.at(-2);
    const trails =
      CAN_TRAIL_A_MOVE.has(entry.type) && "side" in entry && entry.side === previous?.side;
    (trails ? previous : current).entries.push(entry);

    const played = entry.type === "move" && readUci(entry.uci);
    if (played) {
      current.move = entry;
      const position = reached.get(entry) ?? after(current.before, played);
      reached.set(entry, position);
      current = begin(current.ply + 1, position, entry.seq);
      turns.push(current);
    }
  }
  return turns;
}

/** The turn that starts from the position after so many plies. */
export function turnAfter(turns: Turn[], plies: number): Turn {
  const turn = turns[plies];
  if (!turn) throw new RangeError(`the game has no ply ${plies}`);
  return turn;
}
