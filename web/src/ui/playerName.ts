import type { Game, Side } from "../api/schema";

const REVISION = /,revision=[^,]*/;

/** A name with its player's revision, since all the revisions of a model can have one name. */
export function withRevision(name: string, contestant = ""): string {
  const revision = contestant.match(REVISION)?.[0];
  return revision && !REVISION.test(name) ? name + revision : name;
}

export const nameAt = (game: Game, side: Side) => withRevision(game[side], game.contestants[side]);
