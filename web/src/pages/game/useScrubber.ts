import { useLayoutEffect, useState } from "preact/hooks";
import type { Choice } from "../../conversation/useReading";
import type { LiveGame } from "../../game/useGame";
import { numberIn } from "../../shell/router";

/** Safari refuses to rewrite the address as often as a held key repeats. */
const ADDRESS_DELAY_MS = 150;

export interface Scrubber {
  ply: number;
  choice: Choice;
  /** It shows the latest position. */
  isFollowing: boolean;
  goTo(ply: number): void;
  step(by: number): void;
}

/** Which of a game's plies is shown. The address keeps it, as `?ply=`. */
export function useScrubber({ plies, isOpen }: LiveGame): Scrubber {
  const [choice, setChoice] = useState<Choice>(() => ({
    ply: numberIn(new URLSearchParams(location.search), "ply"),
  }));
  // To choose the latest ply of a live game is to move on with it.
  const choose = (ply: number): Choice => (isOpen && ply >= plies ? {} : { ply: Math.max(0, ply) });
  const shownFor = ({ ply = plies }: Choice) => Math.min(ply, plies);

  useLayoutEffect(() => {
    const address = location.pathname + (choice.ply === undefined ? "" : `?ply=${choice.ply}`);
    const timer = setTimeout(() => history.replaceState(null, "", address), ADDRESS_DELAY_MS);
    return () => clearTimeout(timer);
  }, [choice.ply]);

  const ply = shownFor(choice);
  return {
    ply,
    choice,
    isFollowing: ply === plies,
    goTo: (wanted) => setChoice(choose(wanted)),
    step: (by) => setChoice((old) => choose(Math.min(shownFor(old) + by, plies))),
  };
}
