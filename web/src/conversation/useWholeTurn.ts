import { useEffect, useState } from "preact/hooks";
import { api } from "../api";
import type { Turn as WholeTurn } from "../api/schema";
import type { Turn } from "../game/turns";
import type { LiveGame } from "../game/useGame";

/** Turns that a held key only passes through are not fetched. */
const SETTLE_MS = 80;

interface Fetched {
  whole?: WholeTurn;
  /** How many of the game's calls had failed by then. */
  failedCalls?: number;
  error?: Error;
}

/**
 * The prompts, replies and logs of a turn, fetched when it is first opened unless they streamed in.
 * No stream tells of a failed call, so an open turn is fetched again after each.
 */
export function useWholeTurn(game: LiveGame, turn: Turn, isOpen: boolean) {
  const [fetched, setFetched] = useState<Fetched>({});
  const { failedCalls } = game;
  // A turn that had no entry when the page was opened may yet have had calls that failed.
  const lacksEntries = !fetched.whole && turn.startsAfter <= game.wholeAfter;
  const lacksCalls = failedCalls > (fetched.failedCalls ?? 0);
  const isNeeded = isOpen && !game.details.is_withheld && (lacksEntries || lacksCalls);

  useEffect(() => {
    if (!isNeeded) return;
    const load = () =>
      api.turn(game.details.id, turn.ply).then(
        (whole) => setFetched({ whole, failedCalls }),
        (error: Error) => setFetched((old) => ({ ...old, error })),
      );
    const timer = setTimeout(load, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [isNeeded, failedCalls, game.isConnected]);

  const { whole, error } = fetched;
  return { whole, error, isLoading: isNeeded && lacksEntries && !error };
}
