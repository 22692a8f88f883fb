import type { Game } from "../api/schema";

/** In a word, whether a game counts. */
export function standingOf({ ranked, excluded, puzzle }: Game): string {
  if (ranked) return "Ranked";
  if (excluded) return "Excluded";
  return puzzle ? "Puzzle" : "Unranked";
}

/** Why it counts on no leaderboard. Being a puzzle keeps it only off those of games. */
export const whyUnranked = ({ unranked_reason }: Game) =>
  unranked_reason === "it is a puzzle" ? null : unranked_reason;
