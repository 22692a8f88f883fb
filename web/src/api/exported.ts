import { address } from "../address";
import { get, isNotFound, Refusal } from "./http";
import { storedName } from "./leaderboards";
import type * as Api from "./schema";
import { served } from "./served";
import type { GameFilter } from "./types";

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
    const matching = (await file<Api.Page>("games")).games.filter((game) => passes(game, filter));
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
  leaderboardAddress: (board, era) => address(`api/leaderboard/${board}-${era}.json`),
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

function passes(game: Api.Game, filter: GameFilter): boolean {
  const { player, contestant, opponent, board, era, outcome, run, result, ending, status } = filter;
  const seated = Object.values(game.contestants);
  const [won, lost] = game.contestants.white === contestant ? ["1-0", "0-1"] : ["0-1", "1-0"];
  const isOver = game.status === "finished" || game.status === "abandoned";
  return [
    !player || `${game.white}\n${game.black}`.toLowerCase().includes(player.toLowerCase()),
    !contestant || seated.includes(contestant),
    !opponent || seated.includes(opponent),
    !board || game.board === storedName(board),
    !era || (game.ranked && game.era === era),
    !outcome || game.result === { won, lost, drawn: "1/2-1/2" }[outcome],
    !run || game.run === run,
    !result || game.result === result,
    !ending || game.ending === ending,
    // Nothing in a copy is live.
    !status || { running: false, unfinished: !isOver, over: isOver }[status],
    !filter.before || Number(game.id) < Number(filter.before),
  ].every(Boolean);
}
