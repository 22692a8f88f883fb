import { Chessground } from "@lichess-org/chessground";
import type { Api } from "@lichess-org/chessground/api";
import type { Config } from "@lichess-org/chessground/config";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Position } from "../chess/position";
import "@lichess-org/chessground/assets/chessground.base.css";
import "@lichess-org/chessground/assets/chessground.cburnett.css";
import "./board.css";

/** Mounts a board on the returned element. Later changes go through `ground`. */
export function useChessground(initial: Config) {
  const element = useRef<HTMLDivElement>(null);
  const ground = useRef<Api | undefined>(undefined);
  useLayoutEffect(() => {
    if (!element.current) return;
    const enabled = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    ground.current = Chessground(element.current, { animation: { enabled }, ...initial });
    return ground.current.destroy;
  }, []);
  return { element, ground };
}

export const showing = ({ chess, fen, lastMove }: Position): Config => ({
  fen,
  lastMove,
  turnColor: chess.turn,
  check: chess.isCheck(),
});
