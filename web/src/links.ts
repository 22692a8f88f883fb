import { address, isExported, type Query } from "./address";
import type { GameFilter, PlayerChoice } from "./api/types";

/** On a static host each page is a folder. */
const page = (path: string, query?: Query) => address(isExported ? `${path}/` : path, query);

export const to = {
  page,
  lobby: address(""),
  signIn: address("auth/login"),
  game: (id: string) => page(`games/${id}`),
  games: (filter: GameFilter = {}) => page("games", filter),
  leaderboard: (board?: string, era?: number) => page("leaderboard", { board, era }),
  player: (choice: PlayerChoice) => page("player", choice),
  run: (id: string, query?: Query) => page(`runs/${id}`, query),

  /** The games that a rating rests on. Imported ones are unranked, so no era holds them. */
  ratedGames: ({ board, era, contestant }: PlayerChoice, narrower: GameFilter = {}) =>
    page("games", {
      contestant,
      board,
      era: board === "imported" ? null : era,
      status: "over",
      ...narrower,
    }),
};
