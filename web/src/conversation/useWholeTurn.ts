import { useEffect, useState } from "preact/hooks";
import { api } from "../api";
import type { Turn as WholeTurn } from "../api/schema";
import type { Turn } from "../game/turns";
import type { LiveGame } from "../game/useGame";

/** Turns that a held key only passes through are not fetched. */
const SETTLE_MS = 80;

/** The prompts, replies and logs of a turn, fetched when it is first opened unless they streamed in. */
export function useWholeTurn(game: LiveGame, turn: Turn, isOpen: boolean) {
  const [state, setState] = useState<{ whole?: WholeTurn; error?: Error }>({});
  const isNeeded =
    isOpen && !state.whole && !game.details.is_withheld && turn.startsAfter < game.wholeAfter;

  useEffect(() => {
    if (!isNeeded) return;
    const load = () =>
      api.turn(game.details.id, turn.ply).then(
        (whole) => setState({ whole }),
        (error: Error) => setState({ error }),
      );
    const timer = setTimeout(load, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [isNeeded, game.isConnected]);

  return { ...state, isLoading: isNeeded && !state.error };
}
