import type { DrawShape } from "@lichess-org/chessground/draw";
import type { ComponentChildren } from "preact";
import { api } from "../../api";
import type { Side } from "../../api/schema";
import { Board } from "../../board/Board";
import type { Position } from "../../chess/position";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { Loaded } from "../../ui/Loaded";
import { Said } from "../runs/puzzles/Reasoning";
import "./player.css";

interface Props {
  at: { game: string; ply: number; side: Side };
  position: Position;
  arrows: DrawShape[];
  /** What went wrong. */
  children: ComponentChildren;
}

/** The position before a move, with what the player thought beside it. */
export function Moment({ at: { game, ply, side }, position, arrows, children }: Props) {
  const turn = useResource(`${game} ${ply}`, () => api.turn(game, ply));
  return (
    <div class="moment">
      <Board position={position} orientation={side} arrows={arrows} />
      <div class="stack tight">
        <p class="moment-verdict">
          {children} <a href={to.game(game, ply)}>Open game {game} here</a>
        </p>
        <Loaded resource={turn} isDetail>
          {({ events }) =>
            events.some(({ type }) => type === "reply") ? (
              // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
              <div class="moment-words stack tight" tabIndex={0}>
                {events.map((entry) => (
                  <Said key={entry.seq} entry={entry} />
                ))}
              </div>
            ) : (
              <p class="muted">No reasoning came with this move.</p>
            )
          }
        </Loaded>
      </div>
    </div>
  );
}
