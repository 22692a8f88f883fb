import { api } from "../../api";
import type { Player } from "../../api/schema";
import type { PlayerChoice } from "../../api/types";
import { Bars } from "../../charts/Bars";
import { dollars, duration, label, percent, rating, share, whole } from "../../format";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { numberIn, useRoute } from "../../shell/router";
import { Card, Nothing } from "../../ui/Card";
import { Figures } from "../../ui/Figures";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { intervalText, placeOf, pointOf } from "../leaderboard/boards";
import { Tags } from "../leaderboard/columns";
import { NotFoundPage } from "../NotFoundPage";
import { Making } from "../runs/Making";
import { InvalidByMove, RatingHistory } from "./charts";
import { ErrorsCard, PHASES } from "./ErrorsCard";
import { HeadToHeadTable } from "./HeadToHeadTable";

export function PlayerPage() {
  const { query } = useRoute();
  const contestant = query.get("contestant");
  if (!contestant) return <NotFoundPage />;
  return <Chosen choice={{ contestant, board: query.get("board"), era: numberIn(query, "era") }} />;
}

function Chosen({ choice }: { choice: PlayerChoice }) {
  const resource = useResource(JSON.stringify(choice), () => api.player(choice));
  return <Loaded resource={resource}>{(player) => <Profile player={player} />}</Loaded>;
}

function Profile({ player }: { player: Player }) {
  const { board, era, row, profile, generation } = player;
  const choice = { board, era, contestant: row.contestant };
  const causes = Object.entries(profile.invalid_moves_by_cause).sort(([, a], [, b]) => b - a);
  return (
    <Page
      title={row.name}
      lead={
        <>
          <Place player={player} /> the{" "}
          <a href={to.leaderboard(board, era)}>{label(board)} leaderboard</a>, in era {era}.{" "}
          <Tags row={row} />
        </>
      }
      tools={
        <a class="button" href={to.games({ contestant: row.contestant })}>
          All its games
        </a>
      }
    >
      <Headline player={player} />
      <div class="halves">
        <Card title="Rating over time">
          {row.anchored ? (
            <Nothing>Its rating is fixed, and others are measured against it.</Nothing>
          ) : (
            <RatingHistory ratings={profile.history} />
          )}
        </Card>
        <Card title="Head to head">
          <HeadToHeadTable choice={choice} opponents={profile.head_to_head} />
        </Card>
      </div>
      <div class="halves">
        <div class="stack">
          <Card title="Accuracy by phase">
            {row.accuracy === null ? (
              <Nothing>None of its games has been analysed.</Nothing>
            ) : (
              <Bars
                bars={PHASES.map((phase) => ({
                  name: label(phase),
                  value: profile.accuracy_by_phase[phase],
                }))}
                write={percent}
                full={100}
              />
            )}
          </Card>
          {row.accuracy !== null && <ErrorsCard undecided={profile.undecided} />}
          {causes.length > 0 && (
            <Card title="Invalid moves by cause">
              <Bars
                bars={causes.map(([cause, value]) => ({ name: label(cause), value }))}
                write={whole}
              />
            </Card>
          )}
        </div>
        <Card title="Invalid moves by move number">
          {causes.length > 0 ? (
            <InvalidByMove counts={profile.invalid_moves_by_number} />
          ) : (
            <Nothing>It has tried none.</Nothing>
          )}
        </Card>
      </div>
      {generation !== null && <Origin id={generation} />}
    </Page>
  );
}

/** The server's rank counts the rungs too, so the place is worked out from the whole board. */
function Place({ player: { board, era, row } }: { player: Player }) {
  const { data } = useResource(`${board} ${era}`, () => api.leaderboard(board, era));
  const rows = data?.boards[0]?.rows;
  if (row.rung) return <>A landmark on</>;
  return <>{rows ? `Number ${placeOf(row, rows)} on` : "On"}</>;
}

function Headline({ player: { board, era, row } }: { player: Player }) {
  const choice = { board, era, contestant: row.contestant };
  const href = to.ratedGames(choice);
  const point = pointOf(row);
  // With only losses, more of them give no point either.
  const worst = row.low === null ? null : row.elo_at_worst;
  const atWorst = worst === null ? "" : `, at worst ${rating(worst)}`;
  return (
    <Figures
      figures={[
        {
          name: row.provisional ? "Provisional rating" : "Rating",
          value: point === null ? intervalText(row) : rating(point),
          note: (point === null ? "a 95% bound" : intervalText(row)) + atWorst,
          href,
        },
        {
          name: "Games",
          value: whole(row.games),
          note: `+${row.wins} =${row.draws} −${row.losses}${row.unscored ? `, ${row.unscored} unscored` : ""}`,
          href,
        },
        {
          name: "Accuracy",
          value: percent(row.accuracy),
          note: row.consistency !== null && `± ${row.consistency.toFixed(1)} by game`,
          href,
        },
        {
          name: "Invalid moves",
          value: share(row.invalid_move_rate),
          note: `${share(row.forfeit_rate)} forfeited`,
          href,
        },
        { name: "Cost", value: dollars(row.cost_per_game_usd), note: "for a game", href },
        { name: "Time", value: duration(row.latency_per_move_ms), note: "for a move", href },
      ]}
    />
  );
}

/** The run in which a model wrote this engine. */
function Origin({ id }: { id: string }) {
  const resource = useResource(`run ${id}`, () => api.run(id));
  return (
    <Loaded resource={resource} isDetail>
      {(run) => run.generation && <Making run={run} generation={run.generation} />}
    </Loaded>
  );
}
