import type { Key } from "@lichess-org/chessground/types";
import { type Chess, normalizeMove } from "chessops/chess";
import { parseSan } from "chessops/san";
import type { NormalMove, Square } from "chessops/types";
import { charToRole, makeSquare, parseSquare, squareFile, squareRank } from "chessops/util";
import { readUci } from "./position";

/** A legal move in SAN or UCI, as a person types it: `nf3` and `0-0` will do. */
export function readMove(chess: Chess, typed: string): NormalMove | undefined {
  const text = typed.trim();
  const readings = [
    readUci(text.toLowerCase()),
    parseSan(chess, text),
    parseSan(chess, text.charAt(0).toUpperCase() + text.slice(1)),
    parseSan(chess, text.toUpperCase().replaceAll("0", "O")),
  ];
  return readings.find(
    (move): move is NormalMove =>
      !!move && "from" in move && chess.isLegal(normalizeMove(chess, move)),
  );
}

/**
 * The squares that an invalid move seems to mean. It is no legal move, so this is a guess for an
 * arrow: of the pieces that fit the text, the one nearest to the target.
 */
export function guessSquares(chess: Chess, attempt: string): { from?: Key; to: Key } | undefined {
  const rank = chess.turn === "white" ? "1" : "8";
  const text = attempt
    .replace(/[O0]-[O0]-[O0]/, `Kc${rank}`)
    .replace(/[O0]-[O0]/, `Kg${rank}`)
    .replace(/[x-]/g, "");
  const [, letter, origin = "", target = ""] =
    text.match(/([KQRBN])?([a-h]?[1-8]?)([a-h][1-8])/) ?? [];
  const to = parseSquare(target);
  if (to === undefined) return undefined;

  const pieces = chess.board.pieces(chess.turn, charToRole(letter ?? "P") ?? "pawn");
  const fileOrRank = origin || (letter ? "" : target.charAt(0));
  const [nearest] = [...pieces]
    .filter((square) => makeSquare(square).includes(fileOrRank))
    .sort((a, b) => distance(a, to) - distance(b, to));
  const from = parseSquare(origin) ?? nearest;
  return {
    from: from === undefined || from === to ? undefined : makeSquare(from),
    to: makeSquare(to),
  };
}

const distance = (a: Square, b: Square) =>
  Math.hypot(squareFile(a) - squareFile(b), squareRank(a) - squareRank(b));
