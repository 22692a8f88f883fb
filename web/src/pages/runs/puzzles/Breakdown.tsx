import { useState } from "preact/hooks";
import type { NamedGroup, SolverResults } from "../../../api/schema";
import { label, UNKNOWN, whole } from "../../../format";
import { RateBar, rateIntervalText, rateText } from "../../../puzzles/scores";
import { Card } from "../../../ui/Card";
import { type Column, Table } from "../../../ui/Table";

/** Lichess has dozens of themes. */
const FIRST_ROWS = 8;

interface Props {
  by: "difficulty" | "theme";
  solvers: SolverResults[];
  nameOf(group: string): string;
}

/** A row for each group of puzzles, and a column for each solver. */
export function Breakdown({ by, solvers, nameOf }: Props) {
  const [isWhole, setWhole] = useState(false);
  const groupsOf = (solver: SolverResults) => solver[`by_${by}`];
  // The fullest list sets the order.
  const lists = solvers.map(groupsOf).sort((a, b) => b.length - a.length);
  const names = [...new Set(lists.flat().map(({ name }) => name))];
  if (names.length === 0) return null;

  const ofSolver = (solver: SolverResults): Column<string> => ({
    title: solver.model,
    class: "number rate-cell",
    cell: (name) => {
      const group = groupsOf(solver).find((own) => own.name === name);
      return group ? <Rate group={group} /> : UNKNOWN;
    },
  });
  const title = `Solve rate by ${by}`;
  return (
    <Card title={title} class="breakdown" aside={<span class="muted">With 95% intervals</span>}>
      <Table
        label={title}
        isStacked
        rows={names}
        limit={isWhole ? undefined : FIRST_ROWS}
        columns={[{ title: label(by), class: "name", cell: nameOf }, ...solvers.map(ofSolver)]}
      />
      {names.length > FIRST_ROWS && (
        <p class="footnote">
          <button type="button" class="button" onClick={() => setWhole(!isWhole)}>
            {isWhole ? "Show the commonest" : `Show all ${names.length}`}
          </button>
        </p>
      )}
    </Card>
  );
}

function Rate({ group }: { group: NamedGroup }) {
  return (
    <div class="rate">
      <strong>{rateText(group)}</strong>
      <span class="muted small">{rateIntervalText(group)}</span>
      <RateBar group={group} />
      <span class="muted small">
        {whole(group.solved)} / {whole(group.attempted)}
      </span>
    </div>
  );
}
