import { address } from "../address";
import { get } from "./http";
import type * as Api from "./schema";
import type { GameFilter, PlayerChoice } from "./types";

/** All that a visitor can read, as a running server gives it. */
export const served = {
  session: () => get<Api.Session>("api/session"),
  games: (filter: GameFilter) => get<Api.Page>("api/games", filter),
  game: (id: string) => get<Api.GameDetails>(`api/games/${id}`),
  turn: (id: string, ply: number) => get<Api.Turn>(`api/games/${id}/turns/${ply}`),
  call: (id: string, call: number) => get<Api.Call>(`api/games/${id}/calls/${call}`),
  leaderboards: () => get<Api.Leaderboards>("api/leaderboard"),
  leaderboard: (board: string, era: number) =>
    get<Api.Leaderboards>("api/leaderboard", { board, era }),
  player: (choice: PlayerChoice) => get<Api.Player>("api/player", choice),
  runs: () => get<Api.Runs>("api/runs"),
  run: (id: string) => get<Api.RunDetails>(`api/runs/${id}`),
  models: () => get<Api.Models>("api/models"),
  methodology: () => get<Api.Methodology>("api/methodology"),

  pgnAddress: (id: string) => address(`api/games/${id}/pgn`),
  pictureAddress: (id: string, seq: number) => address(`api/games/${id}/events/${seq}/picture.png`),
};
