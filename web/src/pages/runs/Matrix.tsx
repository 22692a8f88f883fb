import type { RunDetails } from "../../api/schema";
import { share } from "../../format";
import { to } from "../../links";
import { Card } from "../../ui/Card";
import { type Column, Table } from "../../ui/Table";
import { countColumns, gamesIn, pointsIn } from "./counts";
import { Meeting } from "./Meeting";
import { type PlayerRecord, recordsOf } from "./records";

/** With more opponents than this, nobody could read a column for each. */
const MOST_COLUMNS = 16;

const scoreOf = (record: PlayerRecord) =>
  gamesIn(record) > 0 ? pointsIn(record) / gamesIn(record) : null;

/** Each player's points against each opponent that it met, or in a crowd, its totals. */
export function Matrix({ run }: { run: RunDetails }) {
  const records = recordsOf(run);
  if (records.length === 0) return null;
  const filterOf = ({ contestant }: PlayerRecord) => ({ run: run.id, contestant });
  // No filter leaves out a player's games against itself.
  const exactFilterOf = (record: PlayerRecord) =>
    record.hasMetItself ? undefined : filterOf(record);

  // In a rating, the players are listed before the rungs that they meet, and only they need rows.
  const isRung = ({ place, against }: PlayerRecord) =>
    [...against.keys()].every((at) => at < place);
  const isRating = run.command === "rate";
  const rows = isRating ? records.filter((record) => !isRung(record)) : records;
  const opponents = records.filter(({ place }) => rows.some(({ against }) => against.has(place)));
  const isCrowded = opponents.length > MOST_COLUMNS;

  const against = ({ name, place, contestant }: PlayerRecord): Column<PlayerRecord> => ({
    title: name,
    class: "centred",
    cell: (record) => {
      const met = record.against.get(place);
      return (
        met && (
          <Meeting
            scored={pointsIn(met)}
            games={gamesIn(met)}
            unscored={met.unscored}
            filter={{ ...filterOf(record), opponent: contestant }}
          />
        )
      );
    },
  });
  const meaning = isCrowded ? "Each player’s totals" : "Each row’s points against each column";
  return (
    <Card title="Results" aside={<span class="muted">{meaning}</span>}>
      <Table
        label="Results by opponent"
        rows={isCrowded ? rows.toSorted((a, b) => pointsIn(b) - pointsIn(a)) : rows}
        rowKey={({ place }) => place}
        columns={[
          {
            title: "Player",
            class: "wide name",
            sortBy: ({ name }) => name,
            cell: (record) => <a href={to.games(filterOf(record))}>{record.name}</a>,
          },
          ...(isCrowded ? countColumns(rows, exactFilterOf) : opponents.map(against)),
          {
            title: "Score",
            class: "number",
            sortBy: scoreOf,
            cell: (record) => <strong>{share(scoreOf(record))}</strong>,
          },
        ]}
      />
      {records.some(({ hasMetItself }) => hasMetItself) && (
        <p class="footnote">Games against oneself are not counted.</p>
      )}
    </Card>
  );
}
