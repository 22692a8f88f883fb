import { useEffect, useRef, useState } from "preact/hooks";
import { api } from "../api";
import type { Entry, GameDetails } from "../api/schema";
import type { LiveGame } from "../game/useGame";

const POLL_MS = 2_500;
const MESSAGES: Entry["type"][] = ["chat", "held_chat", "blocked_chat"];

/** What the server has taken from a person, and the game has not had yet. No stream tells of it. */
export interface HandedIn {
  /** In UCI. */
  move?: string;
  messages: string[];
  hasOffer: boolean;
  /** The game as it was when these were read. */
  details: GameDetails;
  /** No worker has taken the game, and not just for the moment that this always takes. */
  isStuck: boolean;
  refresh(): Promise<void>;
}

/** It is read again after each event of the game, as long as the seat `isHeld`. */
export function useHandedIn(game: LiveGame, isHeld: boolean): HandedIn {
  const [fetched, setFetched] = useState<GameDetails>();
  const details = fetched ?? game.details;
  const latestRequest = useRef(0);

  async function refresh() {
    const request = ++latestRequest.current;
    // The stream shows that the server is away.
    const fresh = await api.game(details.id).catch(() => undefined);
    if (fresh && request === latestRequest.current) setFetched(fresh);
  }

  const since = game.entries.filter(({ seq }) => seq > details.last_seq);
  const isQueued = details.status === "queued" && since.length === 0;
  useEffect(() => {
    if (!isHeld || !(isQueued || since.length > 0)) return;
    if (!isQueued) refresh();
    const timer = setInterval(refresh, POLL_MS);
    return () => clearInterval(timer);
  }, [isHeld, isQueued, since.at(-1)?.seq]);

  const seat = details.your_seat;
  const arrived = since.filter((entry) => "side" in entry && entry.side === details.person);
  const countOf = (...types: Entry["type"][]) =>
    arrived.filter(({ type }) => types.includes(type)).length;
  return {
    move: (countOf("move") === 0 && seat?.waiting_move) || undefined,
    messages: seat?.waiting_messages.slice(countOf(...MESSAGES)) ?? [],
    hasOffer: !!seat?.has_waiting_offer && countOf("draw_offer") === 0,
    details,
    isStuck: isQueued && (details.waits_because !== null || fetched !== undefined),
    refresh,
  };
}
