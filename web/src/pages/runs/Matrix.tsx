import type { RunDetails } from "../../api/schema";
import { share } from "../../format";
import { to } from "../../links";
import { Card } from "../../ui/Card";
import { type Column, Table } from "../../ui/Table";
import { Meeting } from "./Meeting";

/** Each player's points against each opponent that it met. */
export function Matrix({ run }: { run: RunDetails }) {
  const { id, players, contestants, pairings } = run;
  if (pairings.length === 0) return null;

  const tally = (own: number, opponent?: number) => {
    const sum = { scored: 0, games: 0, unscored: 0, unfinished: 0 };
    for (const { players: seats, wins, draws, unscored, unfinished } of pairings) {
      const [side, other] =
        seats.white === own ? (["white", "black"] as const) : (["black", "white"] as const);
      if (seats[side] !== own || (opponent ?? seats[other]) !== seats[other]) continue;
      sum.scored += wins[side] + draws / 2;
      sum.games += wins.white + wins.black + draws;
      sum.unscored += unscored;
      sum.unfinished += unfinished;
    }
    return sum;
  };
  const haveMet = (a: number, b: number) => Object.values(tally(a, b)).some(Boolean);

  // Players are listed before their opponents, so this leaves out the mirror image of a matrix in
  // which models meet levels, and the empty rows and columns with it.
  const everybody = players.map((_, at) => at);
  const opponents = everybody.filter((b) => everybody.some((a) => a < b && haveMet(a, b)));
  const subjects = everybody.filter((a) => everybody.some((b) => a < b && haveMet(a, b)));
  const isAllPlayAll = subjects.some((at) => opponents.includes(at));

  const against = (opponent: number): Column<number> => ({
    title: players[opponent] ?? "",
    class: "centred",
    cell: (own) =>
      haveMet(own, opponent) && (
        <Meeting
          {...tally(own, opponent)}
          href={to.games({
            run: id,
            contestant: contestants[own],
            opponent: contestants[opponent],
          })}
        />
      ),
  });
  return (
    <Card title="Results" aside={<span class="muted">Each row’s points against each column</span>}>
      <Table
        label="Results by opponent"
        rows={isAllPlayAll ? everybody : subjects}
        columns={[
          {
            title: "Player",
            cell: (own) => (
              <a href={to.games({ run: id, contestant: contestants[own] })}>{players[own]}</a>
            ),
          },
          ...(isAllPlayAll ? everybody : opponents).map(against),
          {
            title: "Score",
            class: "number",
            cell: (own) => {
              const { scored, games } = tally(own);
              return <strong>{share(games ? scored / games : null)}</strong>;
            },
          },
        ]}
      />
    </Card>
  );
}
