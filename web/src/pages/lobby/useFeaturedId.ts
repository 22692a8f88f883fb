import { COLORS } from "chessops/types";
import { useRef } from "preact/hooks";
import type { Game } from "../../api/schema";
import { isModelAt } from "../../game/sides";

/** How long a game that has ended stays up, so that its result can be read. */
const LINGER_MS = 5_000;

/** A game with thoughts to watch, if there is one. It stays for as long as it is live or read. */
export function useFeaturedId(live: Game[], recent: Game[], isRead: boolean): string | undefined {
  const featured = useRef<{ id?: string; lastLiveAt: number }>({ lastLiveAt: 0 }).current;
  const isLive = () => live.some(({ id }) => id === featured.id);

  if (isRead) featured.lastLiveAt = Date.now();
  if (!isLive() && Date.now() - featured.lastLiveAt > LINGER_MS) {
    featured.id = (live.toSorted((a, b) => appeal(b) - appeal(a))[0] ?? recent[0])?.id;
  }
  if (isLive()) featured.lastLiveAt = Date.now();
  return featured.id;
}

/** How many models think aloud in it. Against a person, none does. */
const appeal = (game: Game) =>
  game.person ? 0 : COLORS.filter((side) => isModelAt(game, side)).length;
