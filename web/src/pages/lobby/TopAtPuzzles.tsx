import type { PuzzleBoard } from "../../api/schema";
import { to } from "../../links";
import { resultColumns } from "../../puzzles/scores";
import { boardName, NO_RATING, OWN_SCALE } from "../../puzzles/words";
import { Card } from "../../ui/Card";
import { Table } from "../../ui/Table";
import { solverColumns } from "../leaderboard/solverColumns";

export function TopAtPuzzles({ board, limit }: { board: PuzzleBoard; limit: number }) {
  const { name, rows, rated } = board;
  return (
    <Card title="Top at puzzles" aside={<a href={to.leaderboard(name)}>{boardName(board)}</a>}>
      <Table
        label="The best results at puzzles"
        columns={[...solverColumns(board), ...resultColumns(rows, rated)]}
        rows={rows}
        limit={limit}
      />
      <p class="footnote">{rated ? OWN_SCALE : NO_RATING}</p>
    </Card>
  );
}
