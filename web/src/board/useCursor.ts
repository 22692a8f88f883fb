import type { Square } from "chessops/types";
import { squareFile, squareRank } from "chessops/util";
import { useState } from "preact/hooks";
import type { Side } from "../api/schema";

const KINGS_PAWNS = { white: 12, black: 52 };
const STEPS: Record<string, [files: number, ranks: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

interface Actions {
  choose(square: Square): void;
  cancel(): void;
}

/** A square that the arrow keys steer. It appears at the first key, and goes with the focus. */
export function useCursor(orientation: Side, { choose, cancel }: Actions) {
  const [square, setSquare] = useState(KINGS_PAWNS[orientation]);
  const [isShown, setShown] = useState(false);

  function onKeyDown(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (step) {
      const sign = orientation === "white" ? 1 : -1;
      const slide = (line: number, by: number) => Math.max(0, Math.min(7, line + sign * by));
      setSquare(slide(squareFile(square), step[0]) + 8 * slide(squareRank(square), step[1]));
    } else if (event.key === "Enter" || event.key === " ") choose(square);
    else if (event.key === "Escape") cancel();
    else return;
    setShown(true);
    event.preventDefault();
  }

  return {
    square: isShown ? square : undefined,
    handlers: { onKeyDown, onBlur: () => setShown(false) },
  };
}
