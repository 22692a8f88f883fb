import { COLORS } from "chessops/types";
import type { Analysis, Judgement, Side } from "../../api/schema";
import { GLYPHS } from "../../chess/evaluation";
import { moveNumber } from "../../chess/position";
import { count, percent } from "../../format";
import { turnAfter } from "../../game/turns";
import type { LiveGame } from "../../game/useGame";
import { SideMark } from "../../ui/Names";
import "./analysis.css";

const KINDS: [Judgement, plural: string][] = [
  ["inaccuracy", "inaccuracies"],
  ["mistake", "mistakes"],
  ["blunder", "blunders"],
];

interface Props {
  game: LiveGame;
  analysis: Analysis;
  ply: number;
  onSelect(ply: number): void;
}

/** Each side's accuracy and errors, and a person's errors one by one. */
export function Review({ game, analysis, ply, onSelect }: Props) {
  const { details, turns } = game;
  const errorsOf = (side: Side) =>
    analysis.moves.flatMap(({ judgement, ...move }, at) =>
      judgement && move.side === side ? { ...move, judgement, ply: at + 1 } : [],
    );
  const own = details.person && errorsOf(details.person);
  return (
    <div class="review">
      {COLORS.map((side) => (
        <div key={side}>
          <div class="seat-name">
            <SideMark side={side} />
            <span class="clipped">{details[side]}</span>
            <strong title="Accuracy">{percent(analysis.accuracy[side])}</strong>
          </div>
          {KINDS.map(([kind, plural]) => {
            const errors = errorsOf(side).filter(({ judgement }) => judgement === kind);
            const next = errors.find((error) => error.ply > ply) ?? errors[0];
            return (
              <button
                key={kind}
                type="button"
                class={next && kind}
                title={next && "Go to the next"}
                disabled={!next}
                onClick={() => next && onSelect(next.ply)}
              >
                {count(errors.length, kind, plural)}
              </button>
            );
          })}
        </div>
      ))}
      {own && (
        <div>
          <h3>{details.is_yours ? "Your moves, reviewed" : "The person’s moves, reviewed"}</h3>
          {own.length === 0 && <p class="muted">The engine finds no fault in them.</p>}
          {own.map(({ ply: at, san, judgement, best_move }) => (
            <button key={at} type="button" class={judgement} onClick={() => onSelect(at)}>
              {moveNumber(turnAfter(turns, at - 1).before)} {san}
              {GLYPHS[judgement]} {best_move && <span class="muted">{best_move} was best</span>}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
