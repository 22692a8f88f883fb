import type { Board, PuzzleBoard, Row } from "../../api/schema";
import { rating, UNKNOWN } from "../../format";

/** The board to show first: the one on which real models have played most. */
export function leadingBoard(boards: Board[]): Board | undefined {
  const games = ({ rows }: Board) => rows.reduce((sum, row) => sum + (row.rung ? 0 : row.games), 0);
  const standing = ({ name, rows }: Board) => {
    if (/^(engines|imported)(-chess960)?$/.test(name)) return 0;
    return rows.some((row) => row.scripted) ? 1 : 2;
  };
  return boards.toSorted((a, b) => standing(b) - standing(a) || games(b) - games(a))[0];
}

/** The board of puzzles to show first: the one with the most attempts, the stand-in's aside. */
export function leadingPuzzleBoard(boards: PuzzleBoard[]): PuzzleBoard | undefined {
  const attempts = ({ rows }: PuzzleBoard) =>
    rows.reduce((sum, row) => sum + (row.scripted ? 0 : row.attempted), 0);
  return boards.toSorted((a, b) => attempts(b) - attempts(a))[0];
}

/** A row's place among the contestants. A rung is a landmark, and takes none. */
export const placeOf = (row: Row, rows: Row[]) =>
  row.rung ? null : 1 + rows.filter(({ rung, rank }) => !rung && rank < row.rank).length;

type Interval = Pick<Row, "low" | "high">;

/** After only wins or only losses, an interval is open on one side. */
export function intervalText({ low, high }: Interval): string {
  if (low === null) return high === null ? UNKNOWN : `below ${rating(high)}`;
  if (low === high) return "fixed";
  return high === null ? `above ${rating(low)}` : `± ${Math.round((high - low) / 2)}`;
}

/** A rating as one number. Beside an open side that would be a guess, so there is none. */
export const pointOf = ({ elo, low, high }: Pick<Row, "elo" | "low" | "high">) =>
  low === null || high === null ? null : elo;
