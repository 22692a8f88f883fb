import type { Run } from "../../api/schema";
import { UNKNOWN, whole } from "../../format";
import { to } from "../../links";
import { Meter } from "../../ui/Meter";
import "./runs.css";

export const titleOf = (run: Run) => run.name ?? `Run ${run.id}`;

/** Whether it is a single game that was started on the site. */
export const isChallenge = (run: Run) => run.command === "challenge";

export function Progress({ run }: { run: Run }) {
  if (run.planned === 0) return <>{UNKNOWN}</>;
  const over = run.finished + run.abandoned;
  return (
    <a class="row progress" href={to.games({ run: run.id })}>
      <Meter fill={over / run.planned} />
      <span>
        {whole(over)} / {whole(run.planned)}
      </span>
    </a>
  );
}
