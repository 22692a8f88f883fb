import type { RunDetails } from "../../api/schema";
import { withRevision } from "../../ui/playerName";

type Field = Pick<RunDetails, "players" | "contestants" | "lineup">;

export const namesIn = ({ players, contestants }: Field) =>
  players.map((name, at) => withRevision(name, contestants[at]));

/** The server's sentence, which names the first players in order, with their revisions. */
export function lineupOf({ players, contestants, lineup }: Field): string {
  let [done, rest] = ["", lineup];
  for (const [place, name] of players.entries()) {
    const at = rest.indexOf(name);
    if (at < 0) break;
    done += rest.slice(0, at) + withRevision(name, contestants[place]);
    rest = rest.slice(at + name.length);
  }
  return done + rest;
}
