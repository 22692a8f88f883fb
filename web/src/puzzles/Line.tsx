import { moveNumber } from "../chess/position";
import type { Step } from "./lines";
import "./puzzles.css";

interface Props {
  steps: Step[];
  /** The step that the board shows. */
  current?: number;
  /** Makes each move a button. */
  onSelect?(step: number): void;
}

/** A solution or an answer, with each move in the colour of its arrow. */
export function Line({ steps, current, onSelect }: Props) {
  return (
    <span class="puzzle-line">
      {steps.map(({ before, after, kind }, at) => {
        const isNumbered = at === 0 || before.chess.turn === "white";
        const text = isNumbered ? `${moveNumber(before)} ${after.san}` : after.san;
        return onSelect ? (
          <button
            key={at}
            type="button"
            class={`step-${kind}`}
            aria-current={at === current || undefined}
            onClick={() => onSelect(at)}
          >
            {text}
          </button>
        ) : (
          <span key={at} class={`step-${kind}`}>
            {text}
          </span>
        );
      })}
    </span>
  );
}
