import { opposite } from "chessops/util";
import type { Game, Side } from "../api/schema";

/** The bottom and the top of the board, with a puzzle's solver at the bottom. */
export function sidesOf({ puzzle }: Game): [bottom: Side, top: Side] {
  const bottom = puzzle?.solver ?? "white";
  return [bottom, opposite(bottom)];
}

/** The puzzle, if this side only plays its given moves and is no player. */
export const puzzleAt = ({ puzzle }: Game, side: Side) => (puzzle?.solver === side ? null : puzzle);

/** Whether a model holds this side. A bot, an engine or a person has no thoughts to show. */
export const isModelAt = ({ contestants }: Game, side: Side) =>
  contestants[side].includes("protocol=");
