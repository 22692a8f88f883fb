import type { RunDetails } from "../../api/schema";
import { withRevision } from "../../ui/playerName";

const MOST_NAMED = 4;

type Field = Pick<RunDetails, "players" | "contestants" | "format" | "lineup">;

export const namesIn = ({ players, contestants }: Field) =>
  players.map((name, at) => withRevision(name, contestants[at]));

/** Who plays in a run. The server's own sentence only counts a field, and gives no revisions. */
export function lineupOf(run: Field): string {
  const { lineup, format } = run;
  const names = namesIn(run);
  const [first = "", ...others] = names;
  const [plain = ""] = run.players;
  if (format) return listed(names);
  if (lineup.startsWith(`${plain} v `)) return `${first} v ${listed(others)}`;
  return lineup.startsWith(`${plain} `) ? first + lineup.slice(plain.length) : lineup;
}

function listed(names: string[]): string {
  const named = names.length > MOST_NAMED ? names.slice(0, MOST_NAMED - 1) : names;
  const rest = names.length - named.length;
  return new Intl.ListFormat("en-GB").format(rest > 0 ? [...named, `${rest} others`] : named);
}
