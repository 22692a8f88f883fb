import type { DrawShape } from "@lichess-org/chessground/draw";
import type { Key, MoveMetadata } from "@lichess-org/chessground/types";
import { chessgroundDests } from "chessops/compat";
import type { NormalMove } from "chessops/types";
import { makeSquare, squareRank } from "chessops/util";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Judgement, Side } from "../api/schema";
import { GLYPHS } from "../chess/evaluation";
import { type Position, readUci } from "../chess/position";
import { sayLastMove, sayPosition, saySquare } from "../chess/speech";
import { OnSquare } from "./OnSquare";
import { PromotionPicker } from "./PromotionPicker";
import { showing, useChessground } from "./useChessground";
import { useCursor } from "./useCursor";

/** Whoever may move the pieces of one side. */
export interface Hand {
  side: Side;
  play(move: NormalMove): void;
}

interface Props {
  position: Position;
  orientation: Side;
  arrows: DrawShape[];
  /** Of the last move. */
  judgement?: Judgement | null;
  hand?: Hand;
}

export function Board({ position, orientation, arrows, judgement, hand }: Props) {
  const { chess, fen, lastMove } = position;
  const { element, ground } = useChessground({ ...showing(position), orientation });
  const [promotion, setPromotion] = useState<NormalMove>();
  const cursor = useCursor(orientation, {
    choose: (square) => ground.current?.selectSquare(makeSquare(square)),
    cancel: () => ground.current?.cancelMove(),
  });

  function onMoved(from: Key, to: Key, { premove }: MoveMetadata) {
    const move = readUci(from + to);
    if (!move) return;
    const promotes = chess.board.pawn.has(move.from) && [0, 7].includes(squareRank(move.to));
    // A premove is made to save time, so it does not stop to ask.
    if (promotes && !premove) setPromotion(move);
    else hand?.play(promotes ? { ...move, promotion: "queen" } : move);
  }

  useLayoutEffect(() => {
    if (ground.current) ground.current.state.movable.events.after = onMoved;
  });

  useLayoutEffect(() => {
    if (promotion && hand) return;
    const isOwnTurn = hand?.side === chess.turn;
    ground.current?.set({
      ...showing(position),
      orientation,
      movable: {
        free: false,
        color: hand?.side,
        dests: isOwnTurn ? chessgroundDests(chess) : new Map(),
      },
    });
    if (isOwnTurn) ground.current?.playPremove();
    if (!hand) ground.current?.cancelMove();
  }, [fen, orientation, hand?.side, promotion]);

  useEffect(() => ground.current?.setAutoShapes(arrows), [fen, JSON.stringify(arrows)]);

  const controls = hand
    ? ({
        role: "application",
        "aria-label":
          "Chessboard. Arrow keys choose a square; Enter picks a piece up or puts it down.",
        ...cursor.handlers,
      } as const)
    : ({ role: "img", "aria-label": `Chessboard. ${sayPosition(chess)}` } as const);

  return (
    // Chessground remembers where it is, but the page can shift without a scroll or a resize.
    <div class="board" onPointerDownCapture={() => ground.current?.state.dom.bounds.clear()}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it is played and scrubbed by keyboard */}
      <div ref={element} tabIndex={0} data-fen={fen} {...controls} />
      {judgement && lastMove && (
        <OnSquare square={lastMove[1]} orientation={orientation}>
          <span class={`glyph ${judgement}`}>{GLYPHS[judgement]}</span>
        </OnSquare>
      )}
      {hand && cursor.square !== undefined && (
        <OnSquare square={makeSquare(cursor.square)} orientation={orientation}>
          <span class="cursor" />
        </OnSquare>
      )}
      {hand && promotion && (
        <PromotionPicker
          side={hand.side}
          onPick={(role) => {
            setPromotion(undefined);
            if (role) hand.play({ ...promotion, promotion: role });
            element.current?.focus({ preventScroll: true });
          }}
        />
      )}
      <p class="spoken" role="status" aria-label="Last move">
        {sayLastMove(position)}
      </p>
      {hand && (
        <p class="spoken" role="status" aria-label="Square">
          {cursor.square !== undefined && saySquare(chess, cursor.square)}
        </p>
      )}
      {hand && <p class="spoken">{sayPosition(chess)}</p>}
    </div>
  );
}
