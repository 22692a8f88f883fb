import { isExported } from "../../address";
import { api } from "../../api";
import type { Board, Row, RunDetails } from "../../api/schema";
import { boardTitle } from "../../boardNames";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { Card, Nothing } from "../../ui/Card";
import { Loaded } from "../../ui/Loaded";
import { type Column, Table } from "../../ui/Table";
import { columnsOf } from "../leaderboard/columns";

const REFRESH_MS = 4_000;

interface Rated {
  row: Row;
  board: Board;
}

/** A column of the leaderboard, for rows that may be of several boards. */
const borrowed = (
  name: keyof ReturnType<typeof columnsOf>,
  title: string,
  kind: string,
): Column<Rated> => ({
  title,
  class: kind,
  cell: ({ row, board }, at) => columnsOf(board, [])[name].cell(row, at),
});

const COLUMNS: Column<Rated>[] = [
  borrowed("player", "Player", "wide name squeezed"),
  {
    title: "Leaderboard",
    class: "minor",
    cell: ({ board }) => (
      <a href={to.leaderboard(board.name, board.era)}>{boardTitle(board.name)}</a>
    ),
  },
  borrowed("elo", "Elo", "number wrapped"),
  borrowed("margin", "95%", "muted small"),
  borrowed("games", "Games", "number"),
];

/** Where the players that a run rates stand now. */
export function Ratings({ run }: { run: RunDetails }) {
  const isSettled = isExported || run.status === "finished";
  const resource = useResource("boards", api.leaderboards, isSettled ? undefined : REFRESH_MS);
  const rated = (resource.data?.boards ?? []).flatMap((board) =>
    board.rows
      .filter(({ rung, contestant }) => !rung && run.contestants.includes(contestant))
      .map((row) => ({ row, board })),
  );
  return (
    <Card
      title="Ratings"
      aside={<span class="muted">Over all of a player’s games, not only this run’s</span>}
    >
      <Loaded resource={resource} isDetail>
        {() =>
          rated.length > 0 ? (
            <Table label="Ratings" columns={COLUMNS} rows={rated} />
          ) : (
            <Nothing>None of its players has a rating in the current era.</Nothing>
          )
        }
      </Loaded>
    </Card>
  );
}
