import type { DrawShape } from "@lichess-org/chessground/draw";
import { isOfType } from "../api/types";
import { guessSquares, readMove } from "../chess/notation";
import { squaresOf } from "../chess/position";
import {
  type Attempt,
  answerOf,
  arrowsOf,
  isAttempt,
  isOwnWay,
  solutionOf,
} from "../puzzles/lines";
import type { Turn } from "./turns";
import type { LiveGame } from "./useGame";

/** In red what was tried in vain around a ply, and in green what would have been better. */
export function arrowsAt({ turns, details }: LiveGame, ply: number): DrawShape[] {
  const [played, next] = [turns[ply - 1], turns[ply]];
  const underWay = next && !next.move ? attemptsIn(next) : [];
  if (isAttempt(details)) return [...underWay, ...solutionAt(details, ply)];
  if (underWay.length > 0 || !played) return underWay;

  const analysed = details.analysis?.moves[ply - 1];
  const better = analysed?.judgement && readMove(played.before.chess, analysed.best_move ?? "");
  if (!better) return attemptsIn(played);
  const [orig, dest] = squaresOf(played.before.chess, better);
  return [...attemptsIn(played), { orig, dest, brush: "green" }];
}

/** Once an attempt is over: the solver's next move, or else the one that it missed and its own. */
function solutionAt(attempt: Attempt, ply: number): DrawShape[] {
  if (attempt.ending === null) return [];
  const solution = solutionOf(attempt);
  if (ply % 2 === 1) return arrowsOf(solution[ply - 1]);
  const played = answerOf(attempt)[ply - 2];
  return played && isOwnWay(played) ? arrowsOf(played, solution[ply - 2]) : [];
}

function attemptsIn({ entries, before }: Turn): DrawShape[] {
  return entries.filter(isOfType("invalid_move")).flatMap(({ attempt }) => {
    const squares = guessSquares(before.chess, attempt);
    if (!squares) return [];
    const { from, to } = squares;
    return { orig: from ?? to, dest: from && to, brush: "red" };
  });
}
