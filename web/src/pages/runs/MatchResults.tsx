import type { RunDetails, Tally } from "../../api/schema";
import { dollars, fixed, UNKNOWN, whole } from "../../format";
import { Card } from "../../ui/Card";
import { type Column, Table } from "../../ui/Table";
import { countColumns } from "./counts";
import { namesIn } from "./lineup";

type Line = Tally & { name: string; opponent?: string };

const decimal = (value: number | null, digits: number) =>
  value === null ? UNKNOWN : fixed(value, digits);

const figure = (title: string, cell: (line: Line) => string, hint?: string): Column<Line> => ({
  title,
  hint,
  class: "number minor",
  cell,
});

/** The table that `eval` and `play` print: the first player against each other, and against all. */
export function MatchResults({ run, results }: { run: RunDetails; results: Tally[] }) {
  const { id, contestants } = run;
  const players = namesIn(run);
  const [contestant] = contestants;
  const lines = results.map(
    (tally, at): Line => ({
      ...tally,
      name: players[at + 1] ?? "All",
      opponent: contestants[at + 1],
    }),
  );
  // With one opponent, the sum would repeat its line.
  const rows = lines.length === 2 ? lines.slice(0, 1) : lines;
  // Against itself, a contestant both wins and loses each game that is not drawn.
  const filterOf = ({ opponent }: Line) =>
    opponent === contestant ? undefined : { run: id, contestant, opponent };
  return (
    <Card title="Results" aside={<span class="muted clipped">Of {players[0]}</span>}>
      <Table
        label="Results by opponent"
        rows={rows}
        columns={[
          { title: "Opponent", class: "wide prose", cell: ({ name }) => name },
          ...countColumns(rows, filterOf),
          {
            title: "Score ± SE",
            hint: "The mean score, and its standard error",
            class: "number",
            cell: ({ score, stderr }) => (
              <>
                <strong>{decimal(score, 2)}</strong>
                {stderr !== null && ` ± ${fixed(stderr, 2)}`}
              </>
            ),
          },
          ...(rows.some((line) => line.forfeits)
            ? [figure("Forfeits", (line) => whole(line.forfeits), "Of the games that it lost")]
            : []),
          figure("Moves", (line) => decimal(line.mean_moves, 1)),
          figure("Invalid", (line) => decimal(line.mean_invalid_moves, 1)),
          figure("Tokens", (line) => whole(line.input_tokens + line.output_tokens)),
          figure("Cost", (line) => dollars(line.cost_usd)),
        ]}
      />
      <p class="footnote of-minor">Moves and invalid moves are means for a game.</p>
    </Card>
  );
}
