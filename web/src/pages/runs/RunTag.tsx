import type { Run } from "../../api/schema";
import { StatusTag } from "../../ui/StatusTag";

/** A tournament stays in the queue for as long as workers play it. */
export function RunTag({ run }: { run: Run }) {
  const hasBegun = run.finished + run.abandoned + run.call_count > 0;
  return run.status === "queued" && hasBegun ? (
    <span class="tag good">Under way</span>
  ) : (
    <StatusTag status={run.status} />
  );
}
