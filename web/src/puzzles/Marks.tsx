import { StatusTag } from "../ui/StatusTag";
import type { Attempt } from "./lines";
import { MARKS, whyFailed } from "./words";

export function MarkTag({ attempt: { puzzle, status } }: { attempt: Attempt }) {
  const { mark } = puzzle;
  if (mark === "unfinished" || mark === "unscored") return <StatusTag status={status} />;
  return <span class={mark === "solved" ? "tag good" : "tag danger"}>{MARKS[mark]}</span>;
}

/** What stands in place of a game's result, once the attempt is over. */
export function PuzzleVerdict({ attempt }: { attempt: Attempt }) {
  if (attempt.ending === null) return null;
  return (
    <>
      <strong>{MARKS[attempt.puzzle.mark]} </strong>
      {whyFailed(attempt)}
    </>
  );
}
