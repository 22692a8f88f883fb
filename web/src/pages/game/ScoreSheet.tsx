import { Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { MoveAnalysis } from "../../api/schema";
import { GLYPHS, lossText } from "../../chess/evaluation";
import type { Turn } from "../../game/turns";
import { Card } from "../../ui/Card";

interface Props {
  turns: Turn[];
  analysed?: MoveAnalysis[];
  ply: number;
  onSelect(ply: number): void;
}

/** The moves in two columns, each error with its size. */
export function ScoreSheet({ turns, analysed, ply, onSelect }: Props) {
  const sheet = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const current = sheet.current?.querySelector<HTMLElement>("[aria-current]");
    sheet.current?.scrollTo(0, (current?.offsetTop ?? 0) - sheet.current.clientHeight / 2);
  }, [ply]);

  if (turns.length < 2) return null;
  return (
    <Card title="Moves" class="score-card">
      <div ref={sheet} class="score-sheet">
        {turns.map(
          ({ ply: at, side, before, move }) =>
            move && (
              <Fragment key={at}>
                {(side === "white" || at === 1) && <span>{before.chess.fullmoves}</span>}
                <button
                  type="button"
                  class={side}
                  aria-current={at === ply || undefined}
                  tabIndex={at === Math.max(ply, 1) ? 0 : -1}
                  onClick={() => onSelect(at)}
                >
                  {move.san}
                  <Fault move={analysed?.[at - 1]} />
                </button>
              </Fragment>
            ),
        )}
      </div>
    </Card>
  );
}

function Fault({ move }: { move?: MoveAnalysis }) {
  if (!move?.judgement) return null;
  return (
    <em class={move.judgement}>
      {GLYPHS[move.judgement]} <small>{lossText(move)}</small>
    </em>
  );
}
