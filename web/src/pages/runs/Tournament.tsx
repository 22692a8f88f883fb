import type { Placing, Standings } from "../../api/schema";
import type { GameFilter } from "../../api/types";
import { points, rating } from "../../format";
import { to } from "../../links";
import { Card } from "../../ui/Card";
import { isStandIn, StandInTag } from "../../ui/Names";
import { type Column, Table } from "../../ui/Table";
import { intervalText, pointOf } from "../leaderboard/boards";
import { Meeting } from "./Meeting";

export function Tournament({ run, table }: { run: string; table: Standings }) {
  const { standings, crosstable, era, eras } = table;
  const gamesOf = ({ contestant }: Placing, narrower?: GameFilter) =>
    to.games({ run, contestant, ...narrower });
  const tally = (
    title: string,
    value: (placing: Placing) => number,
    { hint, outcome }: { hint?: string; outcome?: GameFilter["outcome"] } = {},
  ): Column<Placing> => ({
    title,
    hint,
    class: "number minor",
    cell: (placing) => <a href={gamesOf(placing, { outcome })}>{value(placing)}</a>,
  });
  const against = (opponent: Placing, column: number): Column<Placing> => ({
    title: String(column + 1),
    hint: opponent.name,
    class: "centred",
    cell: (placing, row) => {
      const met = crosstable[row]?.[column];
      return (
        met && (
          <Meeting
            {...met}
            scored={met.points}
            href={gamesOf(placing, { opponent: opponent.contestant })}
          />
        )
      );
    },
  });

  return (
    <>
      <Card title="Standings" aside={eras.length > 1 && <span class="muted">Era {era}</span>}>
        <Table
          label="Standings"
          rows={standings}
          columns={[
            { title: "#", hint: "Rank", class: "muted", cell: ({ rank }) => rank },
            {
              title: "Player",
              class: "wide name",
              cell: (placing) => <Entrant placing={placing} href={gamesOf(placing)} />,
            },
            {
              title: "Points",
              class: "number",
              cell: (placing) => <strong>{points(placing.points)}</strong>,
            },
            tally("Games", ({ games }) => games),
            tally("Won", ({ wins }) => wins, { outcome: "won" }),
            tally("Drawn", ({ draws }) => draws, { outcome: "drawn" }),
            tally("Lost", ({ losses }) => losses, { outcome: "lost" }),
            tally("Buchholz", ({ buchholz }) => buchholz, {
              hint: "The sum of its opponents’ points",
            }),
            tally("S–B", ({ sonneborn_berger }) => sonneborn_berger, { hint: "Sonneborn–Berger" }),
            { title: "Elo", class: "number", cell: (placing) => rating(pointOf(placing)) },
            { title: "95%", class: "muted small minor", cell: intervalText },
          ]}
        />
      </Card>
      <Card
        title="Crosstable"
        aside={<span class="muted">Each row’s points against each column</span>}
      >
        <Table
          label="Crosstable"
          rows={standings}
          columns={[
            { title: "#", class: "muted", cell: (_, row) => row + 1 },
            { title: "Player", class: "wide", cell: ({ name }) => name },
            ...standings.map(against),
          ]}
        />
      </Card>
    </>
  );
}

function Entrant({ placing, href }: { placing: Placing; href: string }) {
  const { name, withdrawn, rests_until } = placing;
  return (
    <span class="row">
      <a class="clipped" href={href}>
        {name}
      </a>
      {isStandIn(placing.contestant) && <StandInTag />}
      {withdrawn !== null && (
        <span class="tag danger" title={withdrawn}>
          withdrawn
        </span>
      )}
      {rests_until !== null && (
        <span class="tag" title={`Until ${rests_until}`}>
          resting
        </span>
      )}
    </span>
  );
}
