/** Chess in words, for a screen reader. */

import type { Chess } from "chessops/chess";
import { COLORS, type Square } from "chessops/types";
import { charToRole, makeSquare, opposite } from "chessops/util";
import { sideName } from "../format";
import type { Position } from "./position";

const SIGNS: Record<string, string> = {
  "O-O-O": "castles queenside",
  "O-O": "castles kingside",
  x: " takes ",
  "=": " promotes to ",
  "+": ", check",
  "#": ", checkmate",
};

export function sayLastMove({ chess, san }: Position): string {
  if (!san) return "Start position";
  const words = san
    .replace(/O-O(-O)?|[KQRBNx=+#]/g, (sign) => SIGNS[sign] ?? `${charToRole(sign)} `)
    .replace(/ +([ ,]|$)/g, "$1");
  return `${sideName(opposite(chess.turn))}: ${words}`;
}

export function saySquare(chess: Chess, square: Square): string {
  const piece = chess.board.get(square);
  return `${makeSquare(square)}, ${piece ? `${piece.color} ${piece.role}` : "empty"}`;
}

export function sayPosition(chess: Chess): string {
  const armies = COLORS.map((color) => {
    const pieces = [...chess.board[color]].map(
      (square) => `${chess.board.getRole(square)} ${makeSquare(square)}`,
    );
    return `${sideName(color)}: ${pieces.join(", ")}.`;
  });
  return `${sideName(chess.turn)} to move. ${armies.join(" ")}`;
}
