import type { NormalMove } from "chessops/types";
import { useState } from "preact/hooks";
import { play } from "../api/members";
import type { Side } from "../api/schema";
import type { Hand } from "../board/Board";
import { after, type Position } from "../chess/position";
import { turnAfter } from "../game/turns";
import type { LiveGame } from "../game/useGame";
import { type Action, useAction } from "../hooks/useAction";

export interface Seat extends Hand {
  /** With the person's move on it from the moment it is made, before the server confirms it. */
  position: Position;
  isOwnTurn: boolean;
  drawOffer?: Side;
  action: Action;
}

/** The visitor's seat in a game, while they hold one. */
export function useSeat(game: LiveGame): Seat | undefined {
  const { details, plies } = game;
  const [sent, setSent] = useState<{ plies: number; position: Position }>();
  const action = useAction(game.isConnected && game.entries);
  if (!details.is_yours || !details.person || !game.isOpen) return undefined;

  const position = sent?.plies === plies ? sent.position : turnAfter(game.turns, plies).before;

  function submit(move: NormalMove) {
    const next = after(position, move);
    setSent({ plies, position: next });
    action.run(() =>
      play.move(details.id, next.san ?? "", plies).catch((error) => {
        setSent(undefined);
        throw error;
      }),
    );
  }

  return {
    side: details.person,
    position,
    isOwnTurn: position.chess.turn === details.person,
    drawOffer: standingOffer(game),
    play: submit,
    action,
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
