import { isExported } from "../../address";
import { api } from "../../api";
import type { Game } from "../../api/schema";
import { boardTitle } from "../../boardNames";
import { clock, compact, dollars, result, share, whole } from "../../format";
import { standingOf, whyUnranked } from "../../game/standing";
import type { LiveGame } from "../../game/useGame";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { isAttempt } from "../../puzzles/lines";
import { PuzzleVerdict } from "../../puzzles/Marks";
import { Card } from "../../ui/Card";
import { When } from "../../ui/When";
import { isChallenge } from "../runs/Progress";

export function Summary({ game }: { game: LiveGame }) {
  const { details } = game;
  const { board, era, run, round, verdict, puzzle, time_control } = details;
  const isOfRun = useIsOfRun(details);
  const unranked = whyUnranked(details);
  const counts = details.ranked || (puzzle && details.scored && !unranked);
  const format = puzzle ? board : boardTitle(board);
  const facts = [
    ["Format", counts ? <a href={to.leaderboard(board, era)}>{format}</a> : format],
    ["Variant", details.variant === "chess960" && "Chess960"],
    ["Run", isOfRun && <a href={to.run(run)}>{run}</a>],
    ["Round", isOfRun && round],
    ["Clock", time_control && describe(time_control)],
    ["Started", details.started_at && <When at={details.started_at} />],
    ...(details.call_count > 0
      ? ([
          ["Calls", whole(details.call_count)],
          ["Tokens", `${compact(details.input_tokens)} in, ${compact(details.output_tokens)} out`],
          ["Cached", !!details.cache_hit_rate && share(details.cache_hit_rate)],
          ["Cost", dollars(details.cost_usd)],
        ] as const)
      : []),
  ] as const;

  return (
    <Card
      title={`${puzzle ? "Attempt" : "Game"} ${details.id}`}
      aside={<span class={details.ranked ? "tag good" : "tag"}>{standingOf(details)}</span>}
    >
      <div class="padded stack tight">
        <div class="verdict" role="status" aria-label="Result">
          {isAttempt(details) ? (
            <PuzzleVerdict attempt={details} />
          ) : (
            <>
              {verdict && details.scored && <strong>{result(details.result)} </strong>}
              {verdict}
            </>
          )}
        </div>
        {unranked && <p class="notice">Unranked, because {unranked}.</p>}
        <dl class="facts">
          {facts.map(
            ([name, value]) =>
              !!value && (
                <div key={name}>
                  <dt>{name}</dt>
                  <dd>{value}</dd>
                </div>
              ),
          )}
        </dl>
        {verdict && !puzzle && game.plies > 0 && !details.analysis && !isExported && (
          <p class="muted small">The analysis appears here once a worker has made it.</p>
        )}
        {verdict && details.is_yours && (
          <a class="button primary" href={to.page("play", { again: details.id })}>
            Play again
          </a>
        )}
      </div>
    </Card>
  );
}

/** A game that was started on the site is alone in its run, which has nothing more to show. */
function useIsOfRun({ run, number, person, puzzle }: Game): boolean {
  const { data } = useResource(
    `run ${run}`,
    async () =>
      person === null && (number > 1 || puzzle !== null || !isChallenge(await api.run(run))),
  );
  return data ?? false;
}

function describe(control: string): string {
  const [kind, amount = ""] = control.split(":");
  const [first = 0, increment = 0] = amount.split("+").map(Number);
  if (kind === "clock") return `${clock(first)} + ${increment / 1_000} s`;
  return `${whole(first)} ${kind === "nodes" ? "nodes" : "ms"} a move`;
}
