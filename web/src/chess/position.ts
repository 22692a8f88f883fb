import type { Key } from "@lichess-org/chessground/types";
import { Chess, castlingSide, normalizeMove } from "chessops/chess";
import { makeFen, parseFen } from "chessops/fen";
import { makeSan } from "chessops/san";
import type { NormalMove } from "chessops/types";
import { kingCastlesTo, makeSquare, parseUci } from "chessops/util";

/** A position, and the move that led to it. */
export interface Position {
  chess: Chess;
  fen: string;
  lastMove?: [from: Key, to: Key];
  san?: string;
}

export function readFen(fen: string): Chess | undefined {
  const read = parseFen(fen).chain((setup) => Chess.fromSetup(setup));
  return read.isOk ? read.value : undefined;
}

export function readUci(uci: string): NormalMove | undefined {
  const move = parseUci(uci);
  return move && "from" in move ? move : undefined;
}

/** Without a FEN, the start position. */
export function positionAt(fen?: string | null, lastUci?: string | null): Position {
  const chess = (fen && readFen(fen)) || Chess.default();
  const last = readUci(lastUci ?? "");
  return {
    chess,
    fen: makeFen(chess.toSetup()),
    lastMove: last && [makeSquare(last.from), makeSquare(last.to)],
  };
}

export function after({ chess: before }: Position, played: NormalMove): Position {
  const move = normalizeMove(before, played);
  const chess = before.clone();
  chess.play(move);
  return {
    chess,
    fen: makeFen(chess.toSetup()),
    lastMove: squaresOf(before, played),
    san: makeSan(before, move),
  };
}

/** Castling is written as the king taking its rook, but drawn to where the king lands. */
export function squaresOf(chess: Chess, move: NormalMove): [Key, Key] {
  const wing = castlingSide(chess, move);
  return [makeSquare(move.from), makeSquare(wing ? kingCastlesTo(chess.turn, wing) : move.to)];
}

/** `12.` or `12…`, for the move to be played here. */
export const moveNumber = ({ chess }: Position) =>
  `${chess.fullmoves}${chess.turn === "white" ? "." : "…"}`;
