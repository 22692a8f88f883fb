/** The moves of an attempt at a puzzle, from what a list of games tells. */

import type { DrawShape } from "@lichess-org/chessground/draw";
import type { Game, Puzzle } from "../api/schema";
import { after, type Position, positionAt, readUci } from "../chess/position";

export type Attempt = Game & { puzzle: Puzzle };

export const isAttempt = <Some extends Game>(game: Some): game is Some & Attempt =>
  game.puzzle !== null;

/** A move after the opponent's first. Only an answer's last move can leave the solution. */
export interface Step {
  before: Position;
  after: Position;
  kind: "solution" | "reply" | "wrong" | "other-mate";
}

const BRUSHES = { solution: "green", reply: "paleGrey", wrong: "red", "other-mate": "blue" };

/** The position in which the solver first moves. */
export function posed({ start_fen, opening }: Attempt): Position {
  const [start, first] = [positionAt(start_fen), readUci(opening ?? "")];
  return first ? after(start, first) : start;
}

export const solutionOf = (attempt: Attempt) => stepsOf(attempt, attempt.puzzle.solution_uci);

/** What was played. An attempt ends where it leaves the solution, so its last move tells it all. */
export function answerOf(attempt: Attempt): Step[] {
  const { plies, last_move, puzzle } = attempt;
  if (plies < 2 || !last_move || puzzle.solution_uci.length === 0) return [];
  return stepsOf(attempt, [...puzzle.solution_uci.slice(0, plies - 2), last_move]);
}

export const arrowsOf = (...steps: (Step | undefined)[]): DrawShape[] =>
  steps.flatMap((step) => {
    const squares = step?.after.lastMove;
    return squares ? { orig: squares[0], dest: squares[1], brush: BRUSHES[step.kind] } : [];
  });

export const isOwnWay = ({ kind }: Step) => kind === "wrong" || kind === "other-mate";

function stepsOf(attempt: Attempt, moves: string[]): Step[] {
  const { solution_uci, mark } = attempt.puzzle;
  const kindOf = (uci: string, at: number) => {
    if (at % 2 === 1) return "reply";
    if (uci === solution_uci[at]) return "solution";
    return mark === "solved" ? "other-mate" : "wrong";
  };
  const steps: Step[] = [];
  for (const [at, uci] of moves.entries()) {
    const [before, move] = [steps.at(-1)?.after ?? posed(attempt), readUci(uci)];
    if (!move) break;
    steps.push({ before, after: after(before, move), kind: kindOf(uci, at) });
  }
  return steps;
}
