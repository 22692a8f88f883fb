import { address } from "../address";
import { passes } from "./filter";
import { get, isNotFound, Refusal } from "./http";
import type * as Api from "./schema";
import { served } from "./served";

const USUAL_PAGE = 50;
const files = new Map<string, Promise<unknown>>();

/** The same reads as a server's, from the files that `export --format site` writes. */
export const exported: typeof served = {
  session: () => file("session"),
  game: (id) => file(`games/${id}`, `game ${id} is not in this copy`),
  call: (id, call) =>
    file(`games/${id}/calls/${call}`, "this copy has no raw calls; export it with --calls"),
  leaderboards: () => file("leaderboard"),
  leaderboard: (board, era) => file(`leaderboard/${board}-${era}`),
  runs: () => file("runs"),
  run: (id) => file(`runs/${id}`),
  models: () => file("models"),
  methodology: () => file("methodology"),

  async games(filter) {
    const limit = filter.limit ?? USUAL_PAGE;
    if (filter.mine) throw new Refusal("nobody can sign in to this copy", 401);
    const { tag, era } = filter;
    const [all, rated, ran] = await Promise.all([
      file<Api.Page>("games"),
      era ? exported.leaderboards() : undefined,
      tag ? exported.runs() : undefined,
    ]);
    const around = {
      boards: rated?.boards.map(({ name }) => name) ?? [],
      taggedRuns:
        ran?.runs.filter(({ tags }) => tag && tags.includes(tag)).map(({ id }) => id) ?? [],
    };
    const matching = all.games.filter((game) => passes(game, filter, around));
    const games = matching.slice(0, limit);
    return { games, next: matching.length > limit ? (games.at(-1)?.id ?? null) : null };
  },

  async turn(id, ply) {
    const { turns } = await file<Api.Turns>(`games/${id}/turns`);
    return turns[ply - 1] ?? { events: [], calls: [] };
  },

  async player({ board, era, contestant }) {
    const { boards } = await (board && era
      ? exported.leaderboard(board, era)
      : exported.leaderboards());
    for (const each of boards.filter(({ name }) => !board || name === board)) {
      const place = each.rows.findIndex((row) => row.contestant === contestant);
      if (place >= 0) return file(`player/${each.name}-${each.era}-${place}`);
    }
    throw new Refusal("no such contestant has a ranked game there", 404);
  },

  pgnAddress: (id) => address(`api/games/${id}/game.pgn`),
  pictureAddress: served.pictureAddress,
};

/** Files never change, so each is fetched once. */
function file<Content>(name: string, ifAbsent = "it is not in this copy"): Promise<Content> {
  const content =
    files.get(name) ??
    get(`api/${name}.json`).catch((error) => {
      files.delete(name);
      throw isNotFound(error) ? new Refusal(ifAbsent, 404) : error;
    });
  files.set(name, content);
  return content as Promise<Content>;
}

/** Whether the export chose only some of the games that its runs and leaderboards count. */
export async function lacksGames(): Promise<boolean> {
  const [{ games }, { runs }] = await Promise.all([file<Api.Page>("games"), exported.runs()]);
  const ids = new Set(runs.map(({ id }) => id));
  const over = runs.reduce((sum, run) => sum + run.finished + run.abandoned, 0);
  return games.filter(({ run }) => ids.has(run)).length < over;
}
