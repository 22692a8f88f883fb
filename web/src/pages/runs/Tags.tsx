import type { Run } from "../../api/schema";

/** What the operator has said about a run. */
export function Tags({ run }: { run: Pick<Run, "tags" | "excluded"> }) {
  return (
    <>
      {run.excluded && <span class="tag warning run-tag">Excluded</span>}
      {run.tags.map((tag) => (
        <span key={tag} class="tag run-tag">
          {tag}
        </span>
      ))}
    </>
  );
}
