import type { Board, PuzzleBoard, Row } from "../../api/schema";
import { rating } from "../../format";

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

/** As `leaderboard --no-rungs` has it: the rest are ranked among themselves. */
export const withoutRungs = (board: Board): Board => ({
  ...board,
  rows: board.rows.filter(({ rung }) => !rung).map((row, at) => ({ ...row, rank: at + 1 })),
});

type Rated = Pick<Row, "elo" | "low" | "high" | "margin">;

/** After only wins or only losses, an interval is open on one side, and the rating is a bound. */
export function ratingText({ elo, low, high }: Rated, isProvisional = false): string {
  const mark = isProvisional ? "?" : "";
  if (low === null) return (high === null ? "unrated" : `below ${rating(high)}`) + mark;
  return (high === null ? `above ${rating(low)}` : rating(elo)) + mark;
}

/** A bound has none. */
export function marginText({ margin }: Rated): string {
  if (margin === null) return "";
  return margin === 0 ? "fixed" : `± ${margin}`;
}

/** A rating as one number. Beside an open side that would be a guess, so there is none. */
export const pointOf = ({ elo, low, high }: Pick<Row, "elo" | "low" | "high">) =>
  low === null || high === null ? null : elo;
