import { api } from "../../api";
import type { PuzzleBoard, PuzzleRow } from "../../api/schema";
import { boardMeaning } from "../../boardNames";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { scoreColumns } from "../../puzzles/scores";
import { boardName, NO_RATING, OWN_SCALE, setTitle } from "../../puzzles/words";
import { numberIn, useRoute } from "../../shell/router";
import { Card } from "../../ui/Card";
import { Loaded } from "../../ui/Loaded";
import { type Column, Table } from "../../ui/Table";
import { Eras } from "./Eras";
import { Exclusions, ProgramNotice } from "./Notes";
import { solverColumns } from "./solverColumns";

const MOST_RUNS = 2;

const RUNS: Column<PuzzleRow> = {
  title: "From",
  hint: "The latest runs that its attempts are from",
  class: "minor",
  cell: ({ runs }) => (
    <span class="row">
      {runs.length > MOST_RUNS && "…"}
      {runs.slice(-MOST_RUNS).map((run) => (
        <a key={run} href={to.run(run)}>
          Run {run}
        </a>
      ))}
    </span>
  ),
};

/** `newest` is the chosen one of `boards`, which are each of their latest era. */
export function PuzzleBoards({ boards, newest }: { boards: PuzzleBoard[]; newest: PuzzleBoard }) {
  const era = numberIn(useRoute().query, "era") ?? newest.era;
  const chosen = useResource(`${newest.name} ${era}`, async () =>
    era === newest.era ? newest : (await api.leaderboard(newest.name, era)).puzzle_boards[0],
  );
  return (
    <>
      <nav class="segments" aria-label="Sets of puzzles">
        {boards.map((board) => (
          <a
            key={board.name}
            href={to.leaderboard(board.name)}
            aria-current={board === newest || undefined}
          >
            {boardName(board)}
          </a>
        ))}
      </nav>
      <Eras board={newest} current={era} />
      <Loaded resource={chosen}>
        {(board) =>
          board && (
            <>
              <ProgramNotice rows={board.rows} />
              <Standings board={board} />
              <Exclusions excluded={board.excluded} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

function Standings({ board }: { board: PuzzleBoard }) {
  const { name, set, protocol, era, rated, rows } = board;
  return (
    <Card title={setTitle(set)}>
      <p class="board-notes muted small">
        {boardMeaning(protocol)} On the command line this is <code>--board {name}</code>, era {era}.
      </p>
      <Table
        label="Results at puzzles"
        columns={[...solverColumns(board), ...scoreColumns(rows, rated), RUNS]}
        rows={rows}
        rowKey={(row) => row.contestant}
      />
      <p class="footnote">
        Only a player’s first result at each puzzle counts.{" "}
        {rated
          ? `Puzzles may be chosen to suit each player, so rows go by rating and not by solve rate. ${OWN_SCALE}`
          : NO_RATING}
      </p>
    </Card>
  );
}
