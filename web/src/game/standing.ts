import type { Game } from "../api/schema";

/** In a word, whether a game counts. */
export const standingOf = ({ ranked, excluded }: Game) =>
  ranked ? "Ranked" : excluded ? "Excluded" : "Unranked";
