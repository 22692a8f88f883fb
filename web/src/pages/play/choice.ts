import type { Opponents } from "../../api/schema";

/** Who is to take a seat. It keeps the settings of every kind, so that switching loses none. */
export interface Choice {
  kind: "model" | "bot" | "stockfish";
  model: string;
  persona: string;
  effort: string;
  bot: string;
  /** Empty for full strength. */
  elo: string;
}

export const firstChoice = ({ models, bots }: Opponents): Choice => ({
  kind: models.length > 0 ? "model" : "bot",
  model: models[0]?.spec ?? "",
  persona: "",
  effort: "",
  bot: bots[Math.floor(bots.length / 2)]?.spec ?? "",
  elo: "1500",
});

export function specOf({ kind, model, persona, effort, bot, elo }: Choice): string {
  const parts = {
    model: [model, persona && `persona=${persona}`, effort && `effort=${effort}`],
    bot: [bot],
    stockfish: ["stockfish", elo && `elo=${elo}`],
  };
  return parts[kind].filter(Boolean).join(",");
}
