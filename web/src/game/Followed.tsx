import { type ComponentChildren, createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Delta, GameDetails } from "../api/schema";
import { type LiveGame, useGame } from "./useGame";

const DraftContext = createContext<Delta | undefined>(undefined);

interface Props {
  initial: GameDetails;
  children(game: LiveGame): ComponentChildren;
}

/** Draws a game as it goes on. More words of a call draw only what uses the draft again. */
export function Followed({ initial, children }: Props) {
  const [game, draft] = useGame(initial);
  const view = useMemo(() => children(game), [children, game]);
  return <DraftContext.Provider value={draft}>{view}</DraftContext.Provider>;
}

/** All the words so far of the call in flight. */
export const useDraft = () => useContext(DraftContext);
