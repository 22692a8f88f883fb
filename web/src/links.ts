import { address, isExported, type Query } from "./address";
import type { GameFilter, PlayerChoice } from "./api/types";

/** On a static host each page is a folder. */
const page = (path: string, query?: Query) => address(isExported ? `${path}/` : path, query);

export const to = {
  page,
  lobby: address(""),
  signIn: address("auth/login"),
  game: (id: string, ply?: number) => page(`games/${id}`, { ply }),
  games: (filter: GameFilter = {}) => page("games", filter),
  leaderboard: (board?: string, era?: number, withRungs?: boolean) =>
    page("leaderboard", { board, era, rungs: withRungs ? "listed" : null }),
  player: (choice: PlayerChoice) => page("player", choice),
  run: (id: string, query?: Query) => page(`runs/${id}`, query),

  /** The games that a rating rests on. */
  ratedGames: ({ board, era, contestant }: PlayerChoice, narrower: GameFilter = {}) =>
    page("games", { contestant, board, era, ...narrower }),
};
