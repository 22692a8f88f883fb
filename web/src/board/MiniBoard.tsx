import { useEffect } from "preact/hooks";
import type { Side } from "../api/schema";
import type { Position } from "../chess/position";
import { showing, useChessground } from "./useChessground";

/** A board only to be glanced at. */
export function MiniBoard({ position, orientation }: { position: Position; orientation: Side }) {
  const config = { ...showing(position), orientation };
  const { element, ground } = useChessground({ ...config, viewOnly: true, coordinates: false });
  useEffect(() => ground.current?.set(config), [position.fen, orientation]);
  return (
    <div class="board" aria-hidden="true">
      <div ref={element} />
    </div>
  );
}
