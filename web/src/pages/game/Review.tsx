import { COLORS } from "chessops/types";
import type { Analysis, Judgement } from "../../api/schema";
import { lossText } from "../../chess/evaluation";
import { count, percent } from "../../format";
import type { LiveGame } from "../../game/useGame";
import { PlayerLabel, SideMark } from "../../ui/Names";
import { errorName, errorsOf, type MoveError, worstFirst } from "./errors";
import "./analysis.css";

const MOST_WORST = 5;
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

/** Each side's accuracy and errors, and then the worst moves, or all of a person's errors. */
export function Review({ game, analysis, ply, onSelect }: Props) {
  const { details, turns } = game;
  const all = errorsOf(analysis.moves);
  const own = details.person && all.filter(({ side }) => side === details.person);
  const line = (error: MoveError) => (
    <button
      key={error.ply}
      type="button"
      class={`error-line ${error.judgement}`}
      onClick={() => onSelect(error.ply)}
    >
      <SideMark side={error.side} />
      {errorName(turns, error)}
      <span class="muted clipped">{error.best_move && `${error.best_move} was best`}</span>
      <strong title="Winning chance">{lossText(error)}</strong>
    </button>
  );
  return (
    <div class="review">
      {COLORS.map((side) => (
        <div key={side}>
          <div class="seat-name">
            <SideMark side={side} />
            <PlayerLabel game={details} side={side} />
            <strong title="Accuracy">{percent(analysis.accuracy[side])}</strong>
          </div>
          {KINDS.map(([kind, plural]) => {
            const errors = all.filter((error) => error.side === side && error.judgement === kind);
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
          {own.map(line)}
        </div>
      )}
      {!own && all.length > 0 && (
        <div>
          <h3>The worst moves</h3>
          {worstFirst(all).slice(0, MOST_WORST).map(line)}
        </div>
      )}
    </div>
  );
}
