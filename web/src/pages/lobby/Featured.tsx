import { api } from "../../api";
import type { GameDetails } from "../../api/schema";
import { Board } from "../../board/Board";
import { Conversation } from "../../conversation/Conversation";
import { SealNotice } from "../../conversation/SealNotice";
import { Standstill } from "../../conversation/Standstill";
import type { Choice } from "../../conversation/useReading";
import { arrowsAt } from "../../game/arrows";
import { LiveTag } from "../../game/LiveTag";
import { SeatBar } from "../../game/SeatBar";
import { sidesOf } from "../../game/sides";
import { turnAfter } from "../../game/turns";
import { useGame } from "../../game/useGame";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { navigate } from "../../shell/router";
import { Card } from "../../ui/Card";
import { Loaded } from "../../ui/Loaded";

const LATEST: Choice = {};

type OnHold = (isHeld: boolean) => void;

export function Featured({ id, onHold }: { id: string; onHold: OnHold }) {
  const resource = useResource(`game ${id}`, () => api.game(id));
  return (
    <div class="featured">
      <Loaded resource={resource}>
        {(details) => <Stage key={id} initial={details} onHold={onHold} />}
      </Loaded>
    </div>
  );
}

function Stage({ initial, onHold }: { initial: GameDetails; onHold: OnHold }) {
  const game = useGame(initial);
  const { plies } = game;
  const [bottom, top] = sidesOf(initial);
  const kind = initial.puzzle ? "puzzle" : "game";
  const href = to.game(initial.id);
  return (
    <>
      <div>
        <SeatBar game={game} side={top} ply={plies} />
        <Board
          position={turnAfter(game.turns, plies).before}
          orientation={bottom}
          arrows={arrowsAt(game, plies)}
        />
        <SeatBar game={game} side={bottom} ply={plies} />
      </div>
      <Card
        title={initial.ending ? `The latest ${kind}` : `Featured ${kind}`}
        class="featured-talk"
        aside={
          <span class="row">
            <LiveTag game={game} />
            <a href={href}>Open the {kind}</a>
          </span>
        }
      >
        <SealNotice game={game} />
        <Standstill game={game} />
        <Conversation
          game={game}
          choice={LATEST}
          onHold={onHold}
          onSelect={(ply) => navigate(`${href}?ply=${ply}`)}
        />
      </Card>
    </>
  );
}
