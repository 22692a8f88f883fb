import type { RunDetails, RunLine } from "../../api/schema";
import { withRevision } from "../../ui/playerName";

export const namesIn = ({ players, contestants }: RunDetails) =>
  players.map((name, at) => withRevision(name, contestants[at]));

/** The server's sentence, which names the first players in order, with their revisions. */
export function lineupOf({ first_players, lineup }: RunLine): string {
  let [done, rest] = ["", lineup];
  for (const { name, contestant } of first_players) {
    const at = rest.indexOf(name);
    if (at < 0) break;
    done += rest.slice(0, at) + withRevision(name, contestant);
    rest = rest.slice(at + name.length);
  }
  return done + rest;
}
