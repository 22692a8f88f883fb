import { StatusTag } from "../ui/StatusTag";
import type { LiveGame } from "./useGame";

export function LiveTag({ game }: { game: LiveGame }) {
  return (
    <span role="status" aria-label="State of the game">
      {game.isConnected ? (
        <StatusTag status={game.status} />
      ) : (
        <span class="tag warning">Reconnecting</span>
      )}
    </span>
  );
}
