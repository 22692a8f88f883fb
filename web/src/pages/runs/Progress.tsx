import type { RunLine } from "../../api/schema";
import { UNKNOWN, whole } from "../../format";
import { to } from "../../links";
import { Meter } from "../../ui/Meter";
import { StatusTag } from "../../ui/StatusTag";
import "./runs.css";

export const titleOf = (run: Pick<RunLine, "id" | "name">) => run.name ?? `Run ${run.id}`;

/** Whether it is a single game that was started on the site. */
export const isChallenge = (run: Pick<RunLine, "command">) => run.command === "challenge";

export const RunStatusTag = ({ run }: { run: RunLine }) => (
  <StatusTag status={run.failed ? "failed" : run.status} />
);

export function Progress({ run }: { run: RunLine }) {
  if (run.planned === 0) return <>{UNKNOWN}</>;
  const over = run.finished + run.abandoned;
  return (
    <a class="row progress" href={to.games({ run: run.id, status: "over" })}>
      <Meter fill={over / run.planned} />
      <span>
        {whole(over)} / {whole(run.planned)}
      </span>
    </a>
  );
}
