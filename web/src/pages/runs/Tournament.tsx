import type { Placing, TournamentTable } from "../../api/schema";
import { points } from "../../format";
import { to } from "../../links";
import { Breakable } from "../../ui/Breakable";
import { Card } from "../../ui/Card";
import { isStandIn, StandInTag } from "../../ui/Names";
import { withRevision } from "../../ui/playerName";
import { type Column, Table } from "../../ui/Table";
import { marginText, ratingText } from "../leaderboard/boards";
import { ProgramTag } from "../leaderboard/Notes";
import { countColumns } from "./counts";
import { Meeting } from "./Meeting";

const nameOf = ({ name, contestant }: Placing) => withRevision(name, contestant);

export function Tournament({ run, table }: { run: string; table: TournamentTable }) {
  const { standings, crosstable, provisional, era, eras } = table;
  const filterOf = ({ contestant }: Placing) => ({ run, contestant });
  const figure = (
    title: string,
    value: (placing: Placing) => number,
    hint: string,
  ): Column<Placing> => ({
    title,
    hint,
    class: "number minor",
    cell: value,
  });
  const against = (opponent: Placing, column: number): Column<Placing> => ({
    title: String(column + 1),
    hint: nameOf(opponent),
    class: "centred",
    cell: (placing, row) => {
      const met = crosstable[row]?.[column];
      return (
        met && (
          <Meeting
            {...met}
            scored={met.points}
            filter={{ ...filterOf(placing), opponent: opponent.contestant }}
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
              cell: (placing) => <Entrant placing={placing} href={to.games(filterOf(placing))} />,
            },
            {
              title: "Points",
              class: "number",
              cell: (placing) => <strong>{points(placing.points)}</strong>,
            },
            ...countColumns(standings, filterOf),
            ...(standings.some(({ byes }) => byes)
              ? [figure("Byes", ({ byes }) => byes, "Rounds with no opponent, which score as won")]
              : []),
            figure("Buchholz", ({ buchholz }) => buchholz, "The sum of its opponents’ points"),
            figure("S–B", ({ sonneborn_berger }) => sonneborn_berger, "Sonneborn–Berger"),
            {
              title: "Elo",
              class: "number wrapped",
              cell: (placing, row) => ratingText(placing, provisional[row]),
            },
            { title: "95%", class: "muted small minor", cell: marginText },
          ]}
        />
        <p class="footnote">
          Ratings are from this tournament’s games alone, and ? marks a provisional one.
          {standings.some(({ byes }) => byes) && " Points include byes."}
        </p>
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
            { title: "Player", class: "wide name", cell: nameOf },
            ...standings.map(against),
          ]}
        />
      </Card>
    </>
  );
}

function Entrant({ placing, href }: { placing: Placing; href: string }) {
  const { withdrawn, rests_until } = placing;
  return (
    <span class="row">
      <a class="clipped" href={href}>
        <Breakable name={nameOf(placing)} />
      </a>
      {isStandIn(placing.contestant) && <StandInTag />}
      <ProgramTag contestant={placing.contestant} />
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
