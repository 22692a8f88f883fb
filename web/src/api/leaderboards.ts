/** The name that a leaderboard's games are stored under. The stand-in model's may have a suffix. */
export function storedName(leaderboard: string): string {
  return leaderboard.replace(/-scripted$/, "");
}
