import type { Entry, paths } from "./schema";

type QueryOf<Path extends keyof paths> = paths[Path] extends {
  get: { parameters: { query?: infer Query } };
}
  ? NonNullable<Query>
  : never;

/** Answers have ids as strings, and a query takes them just as well. */
export type GameFilter = Omit<QueryOf<"/api/games">, "run" | "before"> & {
  run?: string | null;
  before?: string | null;
};
export type PlayerChoice = QueryOf<"/api/player">;
export type NewGame = paths["/api/games"]["post"]["requestBody"]["content"]["application/json"];
export type EntryOf<Type extends Entry["type"]> = Extract<Entry, { type: Type }>;

export const isOfType =
  <Type extends Entry["type"]>(type: Type) =>
  (entry: Entry): entry is EntryOf<Type> =>
    entry.type === type;
