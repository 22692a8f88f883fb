import type { Key } from "@lichess-org/chessground/types";
import { key2pos } from "@lichess-org/chessground/util";
import type { ComponentChildren } from "preact";
import type { Side } from "../api/schema";

interface Props {
  square: Key;
  orientation: Side;
  children: ComponentChildren;
}

/** Lays something over one square of the board. */
export function OnSquare({ square, orientation, children }: Props) {
  const [file, rank] = key2pos(square);
  const [column, row] = orientation === "white" ? [file, 7 - rank] : [7 - file, rank];
  return (
    <div
      class="on-square"
      aria-hidden="true"
      style={{ left: `${12.5 * column}%`, top: `${12.5 * row}%` }}
    >
      {children}
    </div>
  );
}
