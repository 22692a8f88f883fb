import { useRef } from "preact/hooks";
import { isExported } from "../../../address";
import { api } from "../../../api";
import type { Game, RunLine, SolverResults } from "../../../api/schema";
import type { GameFilter } from "../../../api/types";
import { useResource } from "../../../hooks/useResource";
import { to } from "../../../links";
import { type Attempt, isAttempt } from "../../../puzzles/lines";
import { navigate, useRoute } from "../../../shell/router";
import { Card, Nothing } from "../../../ui/Card";
import { Select } from "../../../ui/Choices";
import { Loaded } from "../../../ui/Loaded";
import { PuzzleView } from "./PuzzleView";

const REFRESH_MS = 4_000;
/** An even number, so that a puzzle and its mirror image are on one page. */
const BOARDS = 10;
const MOST_GAMES = 500;

/** A page of a run's puzzles, the latest first. The address keeps the page and the filter. */
export function PuzzleList({ run, solvers }: { run: RunLine; solvers: SolverResults[] }) {
  const { query } = useRoute();
  const [before, failed] = [query.get("before"), query.get("failed")];
  const top = useRef<HTMLDivElement>(null);
  const show = (choice: { before?: string | null; failed?: string | null }) => {
    navigate(to.run(run.id, { failed, ...choice }));
    top.current?.scrollIntoView();
  };
  const boards = Math.min(BOARDS, Math.floor(MOST_GAMES / solvers.length));
  const filter: GameFilter = failed
    ? { contestant: failed, outcome: "lost", limit: BOARDS }
    : { limit: boards * solvers.length };
  return (
    <div ref={top} class="puzzle-list">
      <Card
        title="Puzzles"
        aside={
          <Select
            label="Show"
            value={failed ?? ""}
            options={[
              ["", "All, the latest first"],
              ...solvers.map(
                ({ contestant, model }) => [contestant, `Failed by ${model}`] as const,
              ),
            ]}
            onChange={(contestant) => show({ failed: contestant })}
          />
        }
      >
        <Boards
          key={`${query}`}
          filter={{ ...filter, run: run.id, before }}
          isSettled={isExported || run.status === "finished"}
          onTurn={(before) => show({ before })}
        />
      </Card>
    </div>
  );
}

interface Props {
  filter: GameFilter;
  isSettled: boolean;
  onTurn(before: string | null): void;
}

function Boards({ filter, isSettled, onTurn }: Props) {
  // While some reasoning is open, newer puzzles must not push it off the page.
  const heldBefore = useRef<string | null>(null);
  const page = useResource(
    "attempts",
    () => api.games({ ...filter, before: filter.before ?? heldBefore.current }),
    isSettled ? undefined : REFRESH_MS,
  );
  const onToggle = ({ currentTarget: list }: { currentTarget: HTMLElement }) => {
    const afterLatest = String(Number(page.data?.games[0]?.id) + 1);
    heldBefore.current = list.querySelector("details[open]") ? afterLatest : null;
  };
  return (
    <Loaded resource={page}>
      {({ games, next }) => (
        <>
          {games.length === 0 && <Nothing>There are none here.</Nothing>}
          <div onToggleCapture={onToggle}>
            {byPuzzle(games).map((attempts) => (
              <PuzzleView key={attempts[0].id} attempts={attempts} />
            ))}
          </div>
          {(filter.before || next) && (
            <nav class="row footnote" aria-label="Pages">
              {filter.before && (
                <button type="button" class="button" onClick={() => onTurn(null)}>
                  Latest
                </button>
              )}
              {next && (
                <button type="button" class="button" onClick={() => onTurn(next)}>
                  Earlier puzzles
                </button>
              )}
            </nav>
          )}
        </>
      )}
    </Loaded>
  );
}

/** The attempts at each board, in the order of their solvers. A mirror image follows its original. */
function byPuzzle(latestFirst: Game[]): [Attempt, ...Attempt[]][] {
  const groups: [Attempt, ...Attempt[]][] = [];
  for (const attempt of latestFirst.filter(isAttempt)) {
    const { start_fen, opening, puzzle } = attempt;
    const same = groups.find(([one]) => one.start_fen === start_fen && one.opening === opening);
    const mirror = groups.at(-1)?.[0].puzzle;
    if (same) same.unshift(attempt);
    else if (mirror?.mirrored && mirror.id === puzzle.id) groups.splice(-1, 0, [attempt]);
    else groups.push([attempt]);
  }
  return groups;
}
