import type { RunLine } from "../../api/schema";
import { to } from "../../links";

/** What the operator has said about a run. */
export function Tags({ run }: { run: Pick<RunLine, "tags" | "excluded"> }) {
  return (
    <>
      {run.excluded && <span class="tag warning run-tag">Excluded</span>}
      {run.tags.map((tag) => (
        <a key={tag} class="tag run-tag" href={to.games({ tag })} title="The games with this tag">
          {tag}
        </a>
      ))}
    </>
  );
}
