import { useEffect, useState } from "preact/hooks";
import { isExported } from "../../address";
import { api } from "../../api";
import type { RunDetails } from "../../api/schema";
import { compact, count, dollars, duration, label, whole } from "../../format";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { redirect } from "../../shell/router";
import { Figures } from "../../ui/Figures";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { When } from "../../ui/When";
import { ProgramNotice } from "../leaderboard/Notes";
import { NotFoundPage } from "../NotFoundPage";
import { lineupOf } from "./lineup";
import { Making } from "./Making";
import { MatchResults } from "./MatchResults";
import { Matrix } from "./Matrix";
import { isChallenge, RunStatusTag, titleOf } from "./Progress";
import { Protocols } from "./Protocols";
import { PuzzleRun } from "./puzzles/PuzzleRun";
import { Ratings } from "./Ratings";
import { Tags } from "./Tags";
import { Tournament } from "./Tournament";

const REFRESH_MS = 4_000;

export function RunPage({ id }: { id: string }) {
  const [isSettled, setSettled] = useState(isExported);
  const resource = useResource(`run ${id}`, () => api.run(id), isSettled ? undefined : REFRESH_MS);
  const status = resource.data?.status;
  useEffect(() => setSettled(isExported || status === "finished"), [status]);
  return (
    <Loaded resource={resource}>
      {(run) => (isChallenge(run) ? <ToItsGame run={id} /> : <RunView run={run} />)}
    </Loaded>
  );
}

function ToItsGame({ run }: { run: string }) {
  const resource = useResource(`games of ${run}`, () => api.games({ run, limit: 1 }));
  const game = resource.data?.games[0];
  useEffect(() => {
    if (game) redirect(to.game(game.id));
  }, [game]);
  return <Loaded resource={resource}>{() => !game && <NotFoundPage />}</Loaded>;
}

function RunView({ run }: { run: RunDetails }) {
  const { id, format, tournament, generation, puzzles, results } = run;
  const lineup = lineupOf(run);
  const games = puzzles ? "attempts" : "games";
  const gameFigures = [
    {
      name: `${label(games)} over`,
      value: `${whole(run.finished + run.abandoned)} / ${whole(run.planned)}`,
      href: to.games({ run: id, status: "over" }),
    },
    {
      name: "Unscored",
      value: whole(run.abandoned),
      href: to.games({ run: id, outcome: "unscored" }),
    },
  ];
  return (
    <Page
      title={titleOf(run)}
      lead={
        <>
          {format ? label(format) : <code>plyground {run.command}</code>}
          {lineup && `: ${lineup}`}, created <When at={run.created_at} />.{" "}
          <RunStatusTag run={run} />
          <Tags run={run} />
        </>
      }
      tools={
        run.planned > 0 && (
          <a class="button" href={to.games({ run: id })}>
            List its {games}
          </a>
        )
      }
    >
      {run.status === "paused" && (
        <p class="notice warning">
          {run.pause ? `Paused: ${run.pause}` : "It is paused, and nothing is playing it."}
        </p>
      )}
      <ProgramNotice rows={run.contestants.map((contestant) => ({ contestant }))} />
      {run.excluded && (
        <p class="notice warning">
          Its {games} are on no leaderboard: {run.excluded}
        </p>
      )}
      <Figures
        figures={[
          ...(generation ? [] : gameFigures),
          { name: "Cost", value: dollars(run.cost_usd), note: count(run.call_count, "call") },
          {
            name: "Tokens",
            value: compact(run.input_tokens + run.output_tokens),
            note: `${compact(run.output_tokens)} of them written`,
          },
          { name: "Time", value: duration(run.mean_latency_ms), note: "for a call" },
        ]}
      />
      {run.command === "rate" && <Ratings run={run} />}
      {tournament && <Tournament run={id} table={tournament} />}
      {puzzles && <PuzzleRun run={run} puzzles={puzzles} />}
      {results && <MatchResults run={run} results={results} />}
      {!tournament && !puzzles && !results && <Matrix run={run} />}
      <Protocols protocols={run.protocols} />
      {generation && <Making run={run} generation={generation} />}
    </Page>
  );
}
