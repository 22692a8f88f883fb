import { api } from "../../api";
import { Board } from "../../board/Board";
import { Conversation } from "../../conversation/Conversation";
import { SealNotice } from "../../conversation/SealNotice";
import { Standstill } from "../../conversation/Standstill";
import type { Choice } from "../../conversation/useReading";
import { arrowsAt } from "../../game/arrows";
import { Followed } from "../../game/Followed";
import { LiveTag } from "../../game/LiveTag";
import { SeatBar } from "../../game/SeatBar";
import { sidesOf } from "../../game/sides";
import { turnAfter } from "../../game/turns";
import type { LiveGame } from "../../game/useGame";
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
        {(details) => (
          <Followed key={id} initial={details}>
            {(game) => <Stage game={game} wasOver={!!details.ending} onHold={onHold} />}
          </Followed>
        )}
      </Loaded>
    </div>
  );
}

interface StageProps {
  game: LiveGame;
  /** When it was chosen. */
  wasOver: boolean;
  onHold: OnHold;
}

function Stage({ game, wasOver, onHold }: StageProps) {
  const { details, plies } = game;
  const [bottom, top] = sidesOf(details);
  const kind = details.puzzle ? "puzzle" : "game";
  const href = to.game(details.id);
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
        title={wasOver ? `The latest ${kind}` : `Featured ${kind}`}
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
