import type { Errors, Undecided } from "../../api/schema";
import { label, share, whole } from "../../format";
import { Card } from "../../ui/Card";
import { type Column, Table } from "../../ui/Table";

export const PHASES = ["opening", "middlegame", "endgame"] as const;

type Phase = Errors & { name: string };

const figure = (title: string, cell: (phase: Phase) => string, hint?: string): Column<Phase> => ({
  title,
  hint,
  class: "number",
  cell,
});

const COLUMNS: Column<Phase>[] = [
  { title: "Phase", class: "wide", cell: ({ name }) => label(name) },
  figure("Errors", (phase) => share(phase.errors_per_move), "Inaccuracies, mistakes and blunders"),
  figure("Blunders", ({ blunders, moves }) => share(moves > 0 ? blunders / moves : null)),
  figure("Moves", ({ moves }) => whole(moves)),
];

/** Why a player loses, which accuracy hides: any move in a lost position is perfect. */
export function ErrorsCard({ undecided }: { undecided: Undecided }) {
  return (
    <Card title="Errors in undecided positions">
      <Table
        label="Errors in undecided positions"
        rows={PHASES.map((name) => ({ name, ...undecided[name] }))}
        rowKey={({ name }) => name}
        columns={COLUMNS}
      />
    </Card>
  );
}
