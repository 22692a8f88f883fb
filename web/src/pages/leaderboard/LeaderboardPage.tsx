import { api } from "../../api";
import type { Leaderboards } from "../../api/schema";
import { boardTitle } from "../../boardNames";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { numberIn, useRoute } from "../../shell/router";
import { Empty } from "../../ui/Empty";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { leadingBoard, leadingPuzzleBoard } from "./boards";
import { Eras } from "./Eras";
import { PuzzleBoards } from "./PuzzleBoards";
import { Standings } from "./Standings";

const OF_GAMES =
  "How well a model plays depends on what it is shown. Each way of showing it the game has a table of its own, and ratings compare only within one.";
const OF_PUZZLES =
  "Puzzles measure tactics, on a scale of their own. Each set, and each way of showing it, has a table, and results compare only within one.";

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
          <nav class="segments" aria-label="What the model was shown">
            {latest.boards.map(({ name }) => (
              <a
                key={name}
                href={to.leaderboard(name)}
                aria-current={name === newest?.name || undefined}
              >
                {boardTitle(name)}
              </a>
            ))}
          </nav>
          {newest && <Eras board={newest} current={era} />}
        </div>
      )}
      <Loaded resource={chosen}>
        {(board) => (board ? <Standings board={board} scale={latest} /> : <NoRatings />)}
      </Loaded>
    </>
  );
}

function NoRatings() {
  return (
    <Empty title="No ratings here yet">
      <p>A table appears with its first ranked game.</p>
      <pre>plyground rate --model scripted</pre>
    </Empty>
  );
}
