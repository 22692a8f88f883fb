import type { NormalMove } from "chessops/types";
import { useState } from "preact/hooks";
import { play } from "../api/members";
import type { Side } from "../api/schema";
import type { Hand } from "../board/Board";
import { readMove } from "../chess/notation";
import { after, type Position, readUci } from "../chess/position";
import { turnAfter } from "../game/turns";
import type { LiveGame } from "../game/useGame";
import { type Action, useAction } from "../hooks/useAction";
import { type HandedIn, useHandedIn } from "./useHandedIn";

export interface Seat extends Hand {
  /** With the person's move on it from the moment it is made, before the game has it. */
  position: Position;
  /** That move in SAN, until the game has it. */
  madeMove?: string;
  isOwnTurn: boolean;
  /** The side whose offer of a draw stands. */
  drawOffer?: Side;
  handedIn: HandedIn;
  action: Action;
  playTyped(text: string): Promise<unknown>;
}

/** The visitor's seat in a game, while they hold one. */
export function useSeat(game: LiveGame): Seat | undefined {
  const { details, plies, status } = game;
  const side = details.is_yours && game.isOpen ? details.person : null;
  const [sent, setSent] = useState<{ plies: number; move: NormalMove }>();
  const handedIn = useHandedIn(game, side !== null);
  const action = useAction(game.isConnected && game.entries, `${plies} ${status === "paused"}`);
  if (!side) return undefined;

  const logged = turnAfter(game.turns, plies).before;
  const made = sent?.plies === plies ? sent.move : readUci(handedIn.move ?? "");
  const position = made && logged.chess.turn === side ? after(logged, made) : logged;
  const isOwnTurn = position.chess.turn === side;

  // Taken or refused, a request shows that the seat may no longer be as it was read.
  const run: Action["run"] = (work, name) =>
    action.run(() => work().finally(handedIn.refresh), name);

  function submit(move: NormalMove) {
    setSent({ plies, move });
    return play.move(details.id, after(logged, move).san ?? "", plies).catch((error) => {
      setSent((old) => (old?.move === move ? undefined : old));
      throw error;
    });
  }

  async function playTyped(text: string) {
    if (!isOwnTurn) throw new Error("it is not your turn");
    const read = readMove(position.chess, text);
    // The server reads more notations, and says what is wrong with a move.
    return read ? submit(read) : play.move(details.id, text, plies);
  }

  return {
    side,
    position,
    madeMove: position === logged ? undefined : position.san,
    isOwnTurn,
    drawOffer: standingOffer(game),
    handedIn,
    action: { ...action, run },
    // A premove can be due before the move before it has been answered, so each has its own name.
    play: (move) => run(() => submit(move), `move ${plies} ${move.from} ${move.to}`),
    playTyped,
  };
}

/** An offer stands until the other side moves. */
function standingOffer({ entries }: LiveGame): Side | undefined {
  let offerer: Side | undefined;
  for (const entry of entries) {
    if (entry.type === "draw_offer") offerer = entry.side;
    if (entry.type === "move" && entry.side !== offerer) offerer = undefined;
  }
  return offerer;
}
