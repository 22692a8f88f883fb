import type { Paired, SolverResults } from "../../../api/schema";
import { whole } from "../../../format";
import { Card } from "../../../ui/Card";
import { type Column, Table } from "../../../ui/Table";

function signed(share: number): string {
  const points = Math.round(100 * share);
  return points > 0 ? `+${points}` : String(points).replace("-", "−");
}

const COLUMNS: Column<Paired & { model: string }>[] = [
  {
    title: "Player",
    class: "wide name squeezed",
    cell: ({ model }) => <div class="clipped">{model}</div>,
  },
  {
    title: "Difference",
    class: "number",
    cell: ({ difference }) => <strong>{signed(difference)} points</strong>,
  },
  {
    title: "95%",
    class: "muted small",
    cell: (one) => `${signed(one.low)} to ${signed(one.high)}`,
  },
  { title: "Pairs", class: "number minor", cell: ({ pairs }) => whole(pairs) },
  { title: "Solved only mirrored", class: "number minor", cell: ({ only_a }) => whole(only_a) },
  { title: "Solved only original", class: "number minor", cell: ({ only_b }) => whole(only_b) },
];

export function Mirror({ solvers }: { solvers: SolverResults[] }) {
  const rows = solvers.flatMap(({ model, mirror }) => (mirror ? { model, ...mirror } : []));
  if (rows.length === 0) return null;
  return (
    <Card title="Mirrored puzzles">
      <Table label="Mirrored puzzles" columns={COLUMNS} rows={rows} />
      <p class="footnote">
        The solve rate with the colours swapped, less that on the originals. An interval wholly
        below zero hints that the player remembers them. Mirrored puzzles count in no other result.
      </p>
    </Card>
  );
}
