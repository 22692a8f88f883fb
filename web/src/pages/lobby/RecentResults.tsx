import type { Game } from "../../api/schema";
import { to } from "../../links";
import { Card, Nothing } from "../../ui/Card";
import { GameList } from "../games/GameList";

export function RecentResults({ games }: { games: Game[] }) {
  return (
    <Card title="Recent results" aside={<a href={to.games()}>All games</a>}>
      {games.length > 0 ? <GameList games={games} /> : <Nothing>No game has ended yet.</Nothing>}
    </Card>
  );
}
