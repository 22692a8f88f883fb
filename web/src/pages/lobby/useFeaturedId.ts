import { useRef } from "preact/hooks";
import type { Game } from "../../api/schema";

/** How long a game that has ended stays up, so that its result can be read. */
const LINGER_MS = 5_000;

/** A game with thoughts to watch, if there is one. It stays featured for as long as it is live. */
export function useFeaturedId(live: Game[], recent: Game[]): string | undefined {
  const featured = useRef<{ id?: string; lastLiveAt: number }>({ lastLiveAt: 0 }).current;
  const isLive = () => live.some(({ id }) => id === featured.id);

  if (!isLive() && Date.now() - featured.lastLiveAt > LINGER_MS) {
    const watchable = live.find((game) => game.person === null && game.call_count > 0);
    featured.id = (watchable ?? live[0] ?? recent[0])?.id;
  }
  if (isLive()) featured.lastLiveAt = Date.now();
  return featured.id;
}
