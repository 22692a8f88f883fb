import type { Board, Leaderboards } from "../../api/schema";
import { boardMeaning, boardTitle } from "../../boardNames";
import { download } from "../../download";
import { to } from "../../links";
import { redirect, useRoute } from "../../shell/router";
import { Card } from "../../ui/Card";
import { Icon } from "../../ui/Icon";
import { Table } from "../../ui/Table";
import { withoutRungs } from "./boards";
import { CostChart } from "./CostChart";
import { columnsOf } from "./columns";
import { csvOf } from "./csv";
import { Exclusions, OwnProtocol, ProgramNotice } from "./Notes";

/** One board in one era. Its files hold the rows and the ranks that the page shows. */
export function Standings({ board: whole, scale }: { board: Board; scale: Leaderboards }) {
  const { name, era } = whole;
  const players = withoutRungs(whole);
  const hasChoice = players.rows.length > 0 && players.rows.length < whole.rows.length;
  const withRungs = useRoute().query.has("rungs") || players.rows.length === 0;
  const board = withRungs ? whole : players;
  const { unscored, ...always } = columnsOf(board, scale.ladder, withRungs);
  const columns = Object.values(always).flatMap((column) =>
    column === always.lost && board.rows.some((row) => row.unscored) ? [column, unscored] : column,
  );
  const save = (ending: string, type: string, text: string) =>
    download(`leaderboard-${name}-${era}.${ending}`, type, text);
  return (
    <>
      <Card
        title={boardTitle(name)}
        aside={
          hasChoice && (
            <label class="row">
              <input
                type="checkbox"
                checked={withRungs}
                onChange={() => redirect(to.leaderboard(name, era, !withRungs))}
              />
              List the rungs
            </label>
          )
        }
      >
        <div class="board-notes stack tight">
          <p class="muted small">
            {boardMeaning(name)} On the command line this is <code>--board {name}</code>, era {era}.
          </p>
          <OwnProtocol board={name} />
          <ProgramNotice rows={board.rows} />
        </div>
        <Table
          label="Ratings"
          columns={columns}
          rows={board.rows}
          rowKey={(row) => row.contestant}
          rowClass={(row) => (row.rung ? "landmark" : undefined)}
        />
        <p class="footnote">
          Rows go by the lowest rating that is likely
          <span class="of-minor"> (the left end of the 95% interval)</span>, and ? marks a
          provisional rating. Players are measured against the rungs of a ladder, whose ratings are
          fixed<span class="of-interval"> and marked by the upright lines</span>. That whole scale
          could be off by {scale.scale_margin}, and is not FIDE’s.
        </p>
      </Card>
      <Exclusions excluded={board.excluded} />
      <div class="row">
        <button
          type="button"
          class="button"
          onClick={() => save("csv", "text/csv", csvOf(board.rows))}
        >
          <Icon name="download" /> CSV
        </button>
        <button
          type="button"
          class="button"
          onClick={() => save("json", "application/json", JSON.stringify({ boards: [board] }))}
        >
          <Icon name="download" /> JSON
        </button>
      </div>
      <CostChart board={board} ladder={scale.ladder} />
    </>
  );
}
