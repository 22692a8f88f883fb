import { isExported } from "../../address";
import { api } from "../../api";
import type { Leaderboards, Row } from "../../api/schema";
import { boardTitle } from "../../boardNames";
import { type Resource, useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { Card, Nothing } from "../../ui/Card";
import { Loaded } from "../../ui/Loaded";
import { StandInTag } from "../../ui/Names";
import { Table } from "../../ui/Table";
import { leadingBoard, leadingPuzzleBoard } from "../leaderboard/boards";
import { columnsOf, PlayerName } from "../leaderboard/columns";
import { TopAtPuzzles } from "./TopAtPuzzles";

const REFRESH_MS = 10_000;
const MOST_ROWS = 10;

/** The leading board of games and that of puzzles, each in a card of its own. */
export function TopOfTheTable() {
  const resource = useResource("boards", api.leaderboards, isExported ? undefined : REFRESH_MS);
  const puzzles = leadingPuzzleBoard(resource.data?.puzzle_boards ?? []);
  if (!puzzles) return <TopAtGames resource={resource} />;
  return (
    <div class="stack">
      {resource.data?.boards.length !== 0 && <TopAtGames resource={resource} />}
      <TopAtPuzzles board={puzzles} limit={MOST_ROWS} />
    </div>
  );
}

function TopAtGames({ resource }: { resource: Resource<Leaderboards> }) {
  const board = leadingBoard(resource.data?.boards ?? []);
  return (
    <Card
      title="Top of the table"
      aside={<a href={to.leaderboard()}>{board ? boardTitle(board.name) : "Leaderboard"}</a>}
    >
      <Loaded resource={resource} isDetail>
        {({ ladder }) => {
          const rows = board?.rows.filter(({ rung }) => !rung) ?? [];
          if (!board || rows.length === 0)
            return <Nothing>Ratings appear after the first ranked game.</Nothing>;
          const { rank, player, elo, margin, games } = columnsOf(board, ladder);
          const name = (row: Row) => (
            <PlayerName row={row} board={board.name} era={board.era}>
              {row.scripted && <StandInTag />}
            </PlayerName>
          );
          return (
            <Table
              label="The highest ratings"
              columns={[
                rank,
                { ...player, cell: name },
                elo,
                margin,
                { ...games, class: "number minor" },
              ]}
              rows={rows.slice(0, MOST_ROWS)}
            />
          );
        }}
      </Loaded>
    </Card>
  );
}
