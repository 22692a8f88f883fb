import { useMemo, useState } from "preact/hooks";
import { isModelAt } from "../game/sides";
import type { LiveGame } from "../game/useGame";
import { type Aim, useScroll } from "./useScroll";

/** The turn that a visitor asked for, or with none, the latest. Each request is a new object. */
export interface Choice {
  ply?: number;
}

/** A reader of a live game who has stopped following it. */
interface Hold {
  choice: Choice;
  /** No turn from this one on folds. */
  from: number;
  aim?: Aim;
}

/** Which turns are open, and where the view is. Nothing that is being read folds or moves. */
export function useReading(game: LiveGame, choice: Choice) {
  const { plies } = game;
  // As they were at the time of the choice, so that no move and no ending disturbs the reader.
  const [isLive, reachesEnd] = useMemo(
    () => [choice.ply === undefined && game.isOpen, (choice.ply ?? plies) >= plies],
    [choice],
  );
  const [held, setHeld] = useState<Hold>();
  const hold = held?.choice === choice ? held : undefined;

  const chosen = choice.ply === undefined ? undefined : Math.min(choice.ply, plies + 1);
  const from = hold?.from ?? chosen ?? lastThoughtOf(game);
  const unheld = useMemo<Aim>(
    () => (isLive ? { lastThought: from } : { head: from }),
    [choice, from],
  );
  const release = () => setHeld(undefined);
  const frame = useScroll(hold ? hold.aim : unheld, {
    onLeave() {
      if (isLive && (!hold || hold.aim)) setHeld({ choice, from });
    },
    onReturn: release,
  });

  return {
    frame,
    isOpen: (ply: number) => ply === from || (reachesEnd && ply > from),
    isLive,
    isHeld: !!hold,
    holdAt: (ply: number) => setHeld({ choice, from, aim: { head: ply } }),
    release,
  };
}

/** A bot answers at once, so the thought to keep open may be that of the ply before the last. */
function lastThoughtOf({ turns, plies, details }: LiveGame): number {
  const recent = turns.slice(Math.max(0, plies - 2), plies);
  return recent.findLast(({ side }) => isModelAt(details, side))?.ply ?? plies;
}
