import type { RunDetails } from "../../api/schema";
import { withRevision } from "../../ui/playerName";
import type { Counts } from "./counts";

/** One player's results in a run: in all, and against each opponent by its place. */
export interface PlayerRecord extends Counts {
  place: number;
  name: string;
  contestant: string;
  against: Map<number, Counts>;
  /** Such games are not counted. */
  hasMetItself: boolean;
}

const none = (): Counts => ({ wins: 0, draws: 0, losses: 0, unscored: 0 });

/** Those of the players who have met anybody, in the run's order. */
export function recordsOf({ players, contestants, pairings }: RunDetails): PlayerRecord[] {
  const records = players.map(
    (name, place): PlayerRecord => ({
      ...none(),
      place,
      name: withRevision(name, contestants[place]),
      contestant: contestants[place] ?? "",
      against: new Map(),
      hasMetItself: false,
    }),
  );
  for (const { players: seats, wins, draws, unscored } of pairings) {
    for (const [side, other] of [
      ["white", "black"],
      ["black", "white"],
    ] as const) {
      const record = records[seats[side]];
      if (!record) continue;
      if (seats.white === seats.black) {
        record.hasMetItself = true;
        continue;
      }
      const met = record.against.get(seats[other]) ?? none();
      record.against.set(seats[other], met);
      for (const sum of [record, met]) {
        sum.wins += wins[side];
        sum.draws += draws;
        sum.losses += wins[other];
        sum.unscored += unscored;
      }
    }
  }
  return records.filter(({ against }) => against.size > 0);
}
