import { About } from "../../puzzles/About";
import { Line } from "../../puzzles/Line";
import { type Attempt, solutionOf } from "../../puzzles/lines";
import { Card } from "../../ui/Card";

export function Solution({ attempt }: { attempt: Attempt }) {
  const steps = solutionOf(attempt);
  if (steps.length === 0) return null;
  return (
    <Card title="Solution">
      <div class="padded stack tight">
        <Line steps={steps} />
        <About puzzle={attempt.puzzle} />
      </div>
    </Card>
  );
}
