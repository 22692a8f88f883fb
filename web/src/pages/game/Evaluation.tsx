import type { MoveAnalysis, Side } from "../../api/schema";
import { polyline } from "../../charts/scale";
import { evaluationText, whiteChance } from "../../chess/evaluation";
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
  moves: MoveAnalysis[];
  ply: number;
  onSelect(ply: number): void;
}

/** White's winning chance through the game. It is a slider too, so it can be dragged. */
export function EvaluationGraph({ moves, ply, onSelect }: GraphProps) {
  const x = (at: number) => (100 * at) / (moves.length || 1);
  const y = (move: MoveAnalysis) => 96 - 92 * whiteChance(move.eval);
  const curve = polyline(moves.map((move, at) => [x(at + 1), y(move)]));
  return (
    <div class="evaluation-graph">
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        <polygon points={`0,100 0,50 ${curve} 100,100`} />
        <path class="level" d="M0 50H100" />
        {moves.map(
          (move, at) =>
            move.judgement === "blunder" && (
              <path key={at} class="dot blunder" d={`M${x(at + 1)} ${y(move)}h0`} />
            ),
        )}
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
  );
}
