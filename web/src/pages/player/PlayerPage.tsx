import { api } from "../../api";
import type { Player, Row } from "../../api/schema";
import type { PlayerChoice } from "../../api/types";
import { boardMeaning, boardTitle } from "../../boardNames";
import { BarChart } from "../../charts/BarChart";
import { label, percent, whole } from "../../format";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { numberIn, useRoute } from "../../shell/router";
import { Card, Nothing } from "../../ui/Card";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { placeOf } from "../leaderboard/boards";
import { Tags } from "../leaderboard/columns";
import { Exclusions, OwnProtocol, ProgramNotice } from "../leaderboard/Notes";
import { NotFoundPage } from "../NotFoundPage";
import { Making } from "../runs/Making";
import { RatingHistory } from "./charts";
import { ErrorsCard, PHASES } from "./ErrorsCard";
import { Headline } from "./Headline";
import { HeadToHeadTable } from "./HeadToHeadTable";
import { InvalidMoves } from "./InvalidMoves";
import { Revisions } from "./Revisions";
import { readingText } from "./reading";
import { WorstMoves } from "./WorstMoves";

export function PlayerPage() {
  const { query } = useRoute();
  const contestant = query.get("contestant");
  if (!contestant) return <NotFoundPage />;
  const choice = { contestant, board: query.get("board"), era: numberIn(query, "era") };
  return <Chosen key={`${query}`} choice={choice} />;
}

function Chosen({ choice }: { choice: PlayerChoice }) {
  const resource = useResource(JSON.stringify(choice), () => api.player(choice));
  return <Loaded resource={resource}>{(player) => <Profile player={player} />}</Loaded>;
}

function Profile({ player }: { player: Player }) {
  const { board, era, row, profile, generation } = player;
  const choice = { board, era, contestant: row.contestant };
  const scale = useResource(`${board} ${era}`, () => api.leaderboard(board, era)).data;
  const standings = scale?.boards[0];
  const isWhole = profile.games >= row.games;
  return (
    <Page
      title={row.name}
      lead={
        <>
          {placeText(row, standings?.rows)} the leaderboard{" "}
          <a href={to.leaderboard(board, era, row.rung)}>{boardTitle(board)}</a>, in era {era}.{" "}
          {boardMeaning(board)} <Tags row={row} />
        </>
      }
      tools={
        <a class="button" href={to.games({ contestant: row.contestant })}>
          All its games
        </a>
      }
    >
      <ProgramNotice rows={[row]} />
      <OwnProtocol board={board} />
      <Headline player={player} />
      {!isWhole && (
        <p class="notice">
          The figures above are from all its {whole(row.games)} games. What follows is from the
          latest {whole(profile.games)}.
        </p>
      )}
      <Revisions player={player} ladder={scale?.ladder ?? []} />
      <div class="halves">
        <Card title="Rating over time">
          {row.anchored ? (
            <Nothing>Its rating is fixed, and others are measured against it.</Nothing>
          ) : (
            <RatingHistory ratings={profile.history} />
          )}
        </Card>
        <Card title="Head to head">
          <HeadToHeadTable choice={choice} opponents={profile.head_to_head} isWhole={isWhole} />
        </Card>
      </div>
      <WorstMoves profile={profile} />
      {profile.analysed_games.found > 0 && (
        <div class="halves">
          <Card
            title="Accuracy by phase"
            aside={
              <span class="muted">{readingText(profile.analysed_games, "with an analysis")}</span>
            }
          >
            <BarChart
              label="Accuracy by phase"
              bars={PHASES.map((phase) => ({
                name: label(phase),
                value: profile.accuracy_by_phase[phase],
              }))}
              write={percent}
              full={100}
            />
          </Card>
          <ErrorsCard undecided={profile.undecided} />
        </div>
      )}
      <InvalidMoves player={player} />
      <Exclusions excluded={standings?.excluded ?? []} />
      {generation !== null && <Origin id={generation} />}
    </Page>
  );
}

/** The server's rank counts the rungs too, so the place is worked out from the whole board. */
function placeText(row: Row, rows?: Row[]): string {
  if (row.rung) return "A landmark on";
  return rows ? `Number ${placeOf(row, rows)} on` : "On";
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
