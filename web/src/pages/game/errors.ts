import type { Judgement, MoveAnalysis } from "../../api/schema";
import { GLYPHS } from "../../chess/evaluation";
import { moveNumber } from "../../chess/position";
import { type Turn, turnAfter } from "../../game/turns";

export type MoveError = MoveAnalysis & { judgement: Judgement; ply: number };

/** The moves that the analysis finds fault with, in the order of the game. */
export const errorsOf = (moves: MoveAnalysis[]): MoveError[] =>
  moves.flatMap(({ judgement, ...move }, at) =>
    judgement ? { ...move, judgement, ply: at + 1 } : [],
  );

export const worstFirst = (errors: MoveError[]) => errors.toSorted((a, b) => b.loss - a.loss);

/** Like `23. Qh5??`. */
export const errorName = (turns: Turn[], { ply, san, judgement }: MoveError) =>
  `${moveNumber(turnAfter(turns, ply - 1).before)} ${san}${GLYPHS[judgement]}`;
