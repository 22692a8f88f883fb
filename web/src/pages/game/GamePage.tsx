import { useState } from "preact/hooks";
import { api } from "../../api";
import { Board } from "../../board/Board";
import { Conversation } from "../../conversation/Conversation";
import { SealNotice } from "../../conversation/SealNotice";
import { Standstill } from "../../conversation/Standstill";
import { arrowsAt } from "../../game/arrows";
import { Followed } from "../../game/Followed";
import { LiveTag } from "../../game/LiveTag";
import { SeatBar } from "../../game/SeatBar";
import { turnAfter } from "../../game/turns";
import type { LiveGame } from "../../game/useGame";
import { useResource } from "../../hooks/useResource";
import { useTitle } from "../../hooks/useTitle";
import { isAttempt } from "../../puzzles/lines";
import { puzzleName } from "../../puzzles/words";
import { SeatControls } from "../../seat/SeatControls";
import { useSeat } from "../../seat/useSeat";
import { Card } from "../../ui/Card";
import { Loaded } from "../../ui/Loaded";
import { nameAt } from "../../ui/playerName";
import { AdminCard } from "./AdminCard";
import { EvaluationBar, EvaluationGraph } from "./Evaluation";
import { Review } from "./Review";
import { ScoreSheet } from "./ScoreSheet";
import { Solution } from "./Solution";
import { Summary } from "./Summary";
import { Toolbar } from "./Toolbar";
import { useScrubber } from "./useScrubber";
import "./game.css";

export function GamePage({ id }: { id: string }) {
  const resource = useResource(`game ${id}`, () => api.game(id));
  return (
    <Loaded resource={resource}>
      {(details) => <Followed initial={details}>{(game) => <GameView game={game} />}</Followed>}
    </Loaded>
  );
}

function GameView({ game }: { game: LiveGame }) {
  const { details } = game;
  const seat = useSeat(game);
  const scrubber = useScrubber(game);
  const { person, puzzle } = details;
  const [white, black] = [nameAt(details, "white"), nameAt(details, "black")];
  const [isFlipped, setFlipped] = useState((puzzle?.solver ?? person) === "black");
  const attempt = puzzle && `${puzzleName(puzzle)}: ${nameAt(details, puzzle.solver)}`;
  useTitle(attempt ?? `${white} v ${black}`);

  const { ply, goTo } = scrubber;
  const { analysis } = details;
  const reviewed = puzzle ? null : analysis;
  const [bottom, top] = isFlipped ? (["black", "white"] as const) : (["white", "black"] as const);
  const hand = scrubber.isFollowing ? seat : undefined;
  return (
    <div class="game">
      <h1 class="spoken">{attempt ?? `${white} against ${black}`}</h1>
      <div class="game-table">
        <SeatBar game={game} side={top} ply={ply} />
        <div class="game-board">
          {analysis && <EvaluationBar move={analysis.moves[ply - 1]} bottom={bottom} />}
          <Board
            position={hand?.position ?? turnAfter(game.turns, ply).before}
            orientation={bottom}
            arrows={arrowsAt(game, ply)}
            judgement={analysis?.moves[ply - 1]?.judgement}
            hand={hand}
          />
        </div>
        <SeatBar game={game} side={bottom} ply={ply} />
        {reviewed && (
          <EvaluationGraph game={game} moves={reviewed.moves} ply={ply} onSelect={goTo} />
        )}
        <Toolbar game={game} scrubber={scrubber} onFlip={() => setFlipped(!isFlipped)} />
      </div>
      <div class="game-side">
        {seat && <SeatControls game={game} seat={seat} />}
        <Card title="Conversation" class="game-talk" aside={<LiveTag game={game} />}>
          <SealNotice game={game} />
          <Standstill game={game} />
          <Conversation game={game} choice={scrubber.choice} onSelect={goTo} />
        </Card>
      </div>
      <div class="game-about stack">
        <Summary game={game} />
        {isAttempt(details) && <Solution attempt={details} />}
        <AdminCard game={game} />
        {reviewed && (
          <Card title="Analysis" aside={<span class="muted">{reviewed.engine}</span>}>
            <Review game={game} analysis={reviewed} ply={ply} onSelect={goTo} />
          </Card>
        )}
        <ScoreSheet turns={game.turns} analysed={reviewed?.moves} ply={ply} onSelect={goTo} />
      </div>
    </div>
  );
}
