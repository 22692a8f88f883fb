import type { MoveAnalysis, Side } from "../../api/schema";
import { polyline } from "../../charts/scale";
import { evaluationText, lossText, whiteChance } from "../../chess/evaluation";
import type { LiveGame } from "../../game/useGame";
import { errorName, errorsOf, worstFirst } from "./errors";
import "./analysis.css";

/** `move` is the one just played; before any, the game is taken as level. */
export function EvaluationBar({ move, bottom }: { move?: MoveAnalysis; bottom: Side }) {
  const evaluation = move?.eval ?? { cp: 0 };
  const text = `Evaluation ${evaluationText(evaluation)}`;
  return (
    <div class={`evaluation-bar ${bottom}`} role="img" aria-label={text} title={text}>
      <div style={{ height: `${100 * whiteChance(evaluation)}%` }} />
    </div>
  );
}

interface GraphProps {
  game: LiveGame;
  moves: MoveAnalysis[];
  ply: number;
  onSelect(ply: number): void;
}

/**
 * White's winning chance through the game. Each blunder is a stroke as long as the chance that it
 * gave away. It is a slider too, so it can be dragged.
 */
export function EvaluationGraph({ game, moves, ply, onSelect }: GraphProps) {
  const x = (at: number) => (100 * at) / (moves.length || 1);
  const y = (move?: MoveAnalysis) => (move ? 96 - 92 * whiteChance(move.eval) : 50);
  const curve = polyline(moves.map((move, at) => [x(at + 1), y(move)]));
  const errors = worstFirst(errorsOf(moves));
  const [worst] = errors;
  return (
    <div class="evaluation-strip">
      <div class="evaluation-graph">
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <polygon points={`0,100 0,50 ${curve} 100,100`} />
          <path class="level" d="M0 50H100" />
          {errors
            .filter(({ judgement }) => judgement === "blunder")
            .map((error) => (
              <path
                key={error.ply}
                class={error === worst ? "drop worst" : "drop"}
                d={`M${x(error.ply)} ${y(error)}v${(error.side === "white" ? -0.92 : 0.92) * error.loss}`}
              />
            ))}
          <path class="needle" d={`M${x(ply)} 0V100`} />
        </svg>
        <input
          type="range"
          aria-label="Ply, on the graph of the evaluation"
          min={0}
          max={moves.length}
          value={ply}
          onInput={(event) => onSelect(event.currentTarget.valueAsNumber)}
        />
      </div>
      {worst && (
        <button type="button" class={worst.judgement} onClick={() => onSelect(worst.ply)}>
          <small>Worst, {lossText(worst)}</small>
          {errorName(game.turns, worst)}
        </button>
      )}
    </div>
  );
}
