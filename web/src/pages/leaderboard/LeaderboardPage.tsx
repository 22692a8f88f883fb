import { api } from "../../api";
import type { Board, Leaderboards } from "../../api/schema";
import { label } from "../../format";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { numberIn, useRoute } from "../../shell/router";
import { Empty } from "../../ui/Empty";
import { Icon } from "../../ui/Icon";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { Table } from "../../ui/Table";
import { leadingBoard, leadingPuzzleBoard } from "./boards";
import { CostChart } from "./CostChart";
import { columnsOf } from "./columns";
import { downloadCsv } from "./csv";
import { PuzzleBoards } from "./PuzzleBoards";

const OF_GAMES =
  "Each way of asking a model for a move has a board of its own, and ratings compare only within one.";
const OF_PUZZLES =
  "Puzzles measure tactics, on a scale of their own. Each set and protocol has a board, and results compare only within one.";

export function LeaderboardPage() {
  const latest = useResource("boards", api.leaderboards);
  const asked = useRoute().query.get("board");
  const { boards = [], puzzle_boards: ofPuzzles = [] } = latest.data ?? {};
  const leading = leadingPuzzleBoard(ofPuzzles);
  const byDefault = boards.length === 0 ? leading : undefined;
  const puzzles = asked ? ofPuzzles.find(({ name }) => name === asked) : byDefault;
  return (
    <Page
      title={puzzles ? "Puzzle leaderboard" : "Leaderboard"}
      lead={puzzles ? OF_PUZZLES : OF_GAMES}
      tools={
        leading &&
        boards.length > 0 && (
          <nav class="segments" aria-label="Games or puzzles">
            <a href={to.leaderboard()} aria-current={!puzzles || undefined}>
              Games
            </a>
            <a href={to.leaderboard(leading.name)} aria-current={!!puzzles || undefined}>
              Puzzles
            </a>
          </nav>
        )
      }
    >
      <Loaded resource={latest}>
        {(loaded) =>
          puzzles ? (
            <PuzzleBoards boards={ofPuzzles} newest={puzzles} />
          ) : (
            <Boards latest={loaded} />
          )
        }
      </Loaded>
    </Page>
  );
}

function Boards({ latest }: { latest: Leaderboards }) {
  const { query } = useRoute();
  const named = (name: string) => latest.boards.find((board) => board.name === name);
  const asked = query.get("board");
  const newest = asked ? named(asked) : leadingBoard(latest.boards);
  const era = numberIn(query, "era") ?? newest?.era;

  const chosen = useResource(`${newest?.name} ${era}`, async () =>
    newest && era && era !== newest.era
      ? ((await api.leaderboard(newest.name, era)).boards[0] ?? null)
      : (newest ?? null),
  );
  return (
    <>
      {latest.boards.length > 0 && (
        <div class="row spread">
          <nav class="segments" aria-label="Boards">
            {latest.boards.map(({ name }) => (
              <a
                key={name}
                href={to.leaderboard(name)}
                aria-current={name === newest?.name || undefined}
              >
                {label(name)}
              </a>
            ))}
          </nav>
          {newest && (
            <nav class="segments" aria-label="Eras">
              {newest.eras.map((each) => (
                <a
                  key={each}
                  href={to.leaderboard(newest.name, each)}
                  aria-current={each === era || undefined}
                >
                  Era {each}
                </a>
              ))}
            </nav>
          )}
        </div>
      )}
      <Loaded resource={chosen}>
        {(board) => (board ? <Standings board={board} scale={latest} /> : <NoRatings />)}
      </Loaded>
    </>
  );
}

function Standings({ board, scale }: { board: Board; scale: Leaderboards }) {
  const { name, era, rows } = board;
  const file = `leaderboard-${name}-${era}`;
  return (
    <>
      <div class="card">
        <Table
          label="Ratings"
          columns={Object.values(columnsOf(board, scale.ladder))}
          rows={rows}
          rowKey={(row) => row.contestant}
          rowClass={(row) => (row.rung ? "landmark" : undefined)}
        />
        <p class="footnote">
          Rows go by the lowest rating that is likely
          <span class="of-minor"> (the left end of the 95% interval)</span>, and ? marks a
          provisional rating. The rungs of the ladder have fixed ratings and no rank
          <span class="of-minor">, and the upright lines mark them</span>. That whole scale could be
          off by {scale.scale_margin}, and is not FIDE’s.
        </p>
      </div>
      {board.excluded.map(({ run, reason }) => (
        <p key={run} class="notice">
          <a href={to.run(run)}>Run {run}</a> is excluded: {reason}
        </p>
      ))}
      <div class="row">
        <button type="button" class="button" onClick={() => downloadCsv(rows, `${file}.csv`)}>
          <Icon name="download" /> CSV
        </button>
        <a class="button" href={api.leaderboardAddress(name, era)} download={`${file}.json`}>
          <Icon name="download" /> JSON
        </a>
      </div>
      <CostChart board={board} />
    </>
  );
}

function NoRatings() {
  return (
    <Empty title="No ratings here yet">
      <p>A board appears with its first ranked game.</p>
      <pre>plyground rate --model scripted</pre>
    </Empty>
  );
}
