/** The routes for people who play, and for admins. Only a running server has them. */

import { get, send } from "./http";
import type { Done, GameDetails, Opponents, Overview } from "./schema";
import type { NewGame } from "./types";

export const play = {
  opponents: () => get<Opponents>("api/opponents"),
  start: (game: NewGame) => send<GameDetails>("POST", "api/games", game),
  move: (id: string, move: string, plies: number) =>
    send<GameDetails>("POST", `api/games/${id}/moves`, { move, plies }),
  say: (id: string, text: string) => send<Done>("POST", `api/games/${id}/chat`, { text }),
  draw: (id: string) => send<Done>("POST", `api/games/${id}/draw`),
  resign: (id: string) => send<Done>("POST", `api/games/${id}/resign`),
};

export const account = {
  signOut: () => send<Done>("DELETE", "api/session"),
  delete: () => send<Done>("DELETE", "api/account"),
};

export const admin = {
  overview: () => get<Overview>("api/admin"),
  halt: (halted: boolean) => send<Done>("POST", "api/admin/halt", { halted }),
  cancel: (game: string) => send<Done>("POST", `api/admin/games/${game}/cancel`),
  resume: (game: string) => send<Done>("POST", `api/admin/games/${game}/resume`),
  ban: (user: string, banned: boolean) =>
    send<Done>("POST", `api/admin/users/${user}/ban`, { banned }),
  resetQuota: (user: string) => send<Done>("DELETE", `api/admin/users/${user}/quota`),
  dismiss: (flag: number) => send<Done>("DELETE", `api/admin/flags/${flag}`),
};
