import type { Mark, Puzzle, PuzzleBoard } from "../api/schema";
import { boardTitle } from "../boardNames";
import { label } from "../format";
import type { Attempt } from "./lines";

export const OWN_SCALE =
  "A puzzle rating is on Lichess’s scale of puzzles. It is no rating at games, and cannot be compared with one.";
export const NO_RATING = "Puzzles measure tactics. A solve rate is no rating at games.";

export const MARKS: Record<Mark, string> = {
  solved: "Solved",
  wrong: "Wrong move",
  illegal: "Illegal move",
  unanswered: "No answer",
  unscored: "Unscored",
  unfinished: "Unfinished",
};

export const puzzleName = ({ id, mirrored }: Puzzle) =>
  `Puzzle ${id}${mirrored ? ", mirrored" : ""}`;

export const setTitle = (set: string) => (set === "fresh" ? "Fresh puzzles" : `The set ${set}`);

export const boardName = ({ set, protocol }: PuzzleBoard) =>
  `${set === "fresh" ? "Fresh" : set} · ${boardTitle(protocol)}`;

/** `mateIn2` as `Mate in 2`. */
export const themeName = (theme: string) =>
  label(theme.replace(/(?<=[a-z])[A-Z\d]/g, (start) => ` ${start.toLowerCase()}`));

/** Why an attempt that is over did not solve its puzzle. */
export const whyFailed = ({ puzzle, ending, detail }: Attempt) =>
  ending && puzzle.mark !== "solved" ? (detail ?? label(ending)) : null;
