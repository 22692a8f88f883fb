import { useState } from "preact/hooks";
import { Board } from "../../../board/Board";
import { to } from "../../../links";
import { About } from "../../../puzzles/About";
import { Line } from "../../../puzzles/Line";
import {
  type Attempt,
  answerOf,
  arrowsOf,
  isOwnWay,
  posed,
  solutionOf,
} from "../../../puzzles/lines";
import { MarkTag } from "../../../puzzles/Marks";
import { puzzleName, whyFailed } from "../../../puzzles/words";
import { Disclosure } from "../../../ui/Disclosure";
import { SeatName } from "../../../ui/Names";
import { Reasoning } from "./Reasoning";

/** One puzzle and each solver's attempt. The board shows the position before the chosen move. */
export function PuzzleView({ attempts }: { attempts: [Attempt, ...Attempt[]] }) {
  const [step, setStep] = useState(0);
  const [first] = attempts;
  const { puzzle } = first;
  const solution = solutionOf(first);
  const ownWays = attempts.flatMap((attempt) => answerOf(attempt)[step] ?? []).filter(isOwnWay);
  // Solvers that played the same move share its arrow.
  const distinct = new Map(ownWays.map((own) => [own.after.san, own]));
  return (
    <article class="puzzle" aria-label={puzzleName(puzzle)}>
      <Board
        position={solution[step]?.before ?? posed(first)}
        orientation={puzzle.solver}
        arrows={arrowsOf(...distinct.values(), solution[step])}
      />
      <div class="stack tight">
        <h3>{puzzleName(puzzle)}</h3>
        <About puzzle={puzzle} />
        <p class="solution">
          <span class="muted small">Solution</span>{" "}
          <Line steps={solution} current={step} onSelect={setStep} />
        </p>
        {attempts.map((attempt) => (
          <AttemptView key={attempt.id} attempt={attempt} onSelect={setStep} />
        ))}
      </div>
    </article>
  );
}

function AttemptView({ attempt, onSelect }: { attempt: Attempt; onSelect(step: number): void }) {
  const { solver, mark } = attempt.puzzle;
  const answer = answerOf(attempt);
  const why = mark !== "wrong" && whyFailed(attempt);
  return (
    <div class="attempt">
      <div class="row">
        <SeatName game={attempt} side={solver} />
        <MarkTag attempt={attempt} />
        {answer.length > 0 && <Line steps={answer} onSelect={onSelect} />}
        <a class="small" href={to.game(attempt.id)}>
          Open the attempt
        </a>
      </div>
      {why && <p class="notice">{why}</p>}
      {attempt.call_count > 0 && (
        <Disclosure summary="Reasoning">
          <Reasoning attempt={attempt} />
        </Disclosure>
      )}
    </div>
  );
}
