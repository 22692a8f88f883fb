import { useLayoutEffect, useState } from "preact/hooks";
import { numberIn } from "../../shell/router";

/** Safari refuses to rewrite the address as often as a held key repeats. */
const ADDRESS_DELAY_MS = 150;

export interface Scrubber {
  ply: number;
  /** It shows the latest position, and moves on with the game. */
  isFollowing: boolean;
  goTo(ply: number): void;
  step(by: number): void;
}

/** Which of a game's plies is shown. The address keeps it, as `?ply=`. */
export function useScrubber(plies: number): Scrubber {
  const [chosen, setChosen] = useState(() => numberIn(new URLSearchParams(location.search), "ply"));
  const within = (ply: number) => (ply >= plies ? undefined : Math.max(0, ply));

  useLayoutEffect(() => {
    const address = location.pathname + (chosen === undefined ? "" : `?ply=${chosen}`);
    const timer = setTimeout(() => history.replaceState(null, "", address), ADDRESS_DELAY_MS);
    return () => clearTimeout(timer);
  }, [chosen]);

  const ply = Math.min(chosen ?? plies, plies);
  return {
    ply,
    isFollowing: ply === plies,
    goTo: (wanted) => setChosen(within(wanted)),
    step: (by) => setChosen((old) => within(Math.min(old ?? plies, plies) + by)),
  };
}
