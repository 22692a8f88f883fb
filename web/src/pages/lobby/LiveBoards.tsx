import type { Game } from "../../api/schema";
import { MiniBoard } from "../../board/MiniBoard";
import { positionAt } from "../../chess/position";
import { sidesOf } from "../../game/sides";
import { to } from "../../links";
import { Card } from "../../ui/Card";
import { SeatName } from "../../ui/Names";

export function LiveBoards({ games }: { games: Game[] }) {
  if (games.length === 0) return null;
  return (
    <Card title="Also live" aside={<a href={to.games({ status: "running" })}>All live games</a>}>
      <div class="live-boards padded">
        {games.map((game) => {
          const [bottom, top] = sidesOf(game);
          return (
            <a key={game.id} href={to.game(game.id)}>
              <SeatName game={game} side={top} />
              <MiniBoard position={positionAt(game.fen, game.last_move)} orientation={bottom} />
              <SeatName game={game} side={bottom} />
            </a>
          );
        })}
      </div>
    </Card>
  );
}
