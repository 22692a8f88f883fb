import type { GameFilter } from "../../api/types";
import { whole } from "../../format";
import { to } from "../../links";
import type { Column } from "../../ui/Table";

export interface Counts {
  wins: number;
  draws: number;
  losses: number;
  unscored: number;
}

export const gamesIn = ({ wins, draws, losses }: Counts) => wins + draws + losses;
export const pointsIn = ({ wins, draws }: Counts) => wins + draws / 2;

/** Games, won, drawn, lost, and any unscored. Each leads to its games, unless no filter can. */
export function countColumns<Row extends Counts>(
  rows: Row[],
  filterOf: (row: Row) => GameFilter | undefined,
): Column<Row>[] {
  const column = (
    title: string,
    outcome: GameFilter["outcome"],
    of: (row: Row) => number,
  ): Column<Row> => ({
    title,
    class: outcome === "scored" ? "number" : "number minor",
    cell: (row) => {
      const [filter, text] = [filterOf(row), whole(of(row))];
      return filter ? <a href={to.games({ ...filter, outcome })}>{text}</a> : text;
    },
  });
  return [
    column("Games", "scored", gamesIn),
    column("Won", "won", (row) => row.wins),
    column("Drawn", "drawn", (row) => row.draws),
    column("Lost", "lost", (row) => row.losses),
    ...(rows.some((row) => row.unscored)
      ? [column("Unscored", "unscored", (row) => row.unscored)]
      : []),
  ];
}
