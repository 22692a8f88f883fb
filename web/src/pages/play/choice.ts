import type { OfferedModel, Opponents } from "../../api/schema";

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

/** No visitor's quota could be kept without a price. */
export const isPlayable = (model: OfferedModel, isAdmin: boolean) =>
  isAdmin || model.input_price !== null;

export const isPaid = ({ kind, model }: Choice, { models }: Opponents) =>
  kind === "model" &&
  models.some((each) => each.spec === model && !!(each.input_price || each.output_price));

export function firstChoice({ models, bots }: Opponents, isAdmin: boolean): Choice {
  const model = models.find((each) => isPlayable(each, isAdmin));
  return {
    kind: model ? "model" : "bot",
    model: model?.spec ?? "",
    persona: "",
    effort: "",
    bot: bots[Math.floor(bots.length / 2)]?.spec ?? "",
    elo: "1500",
  };
}

export function specOf({ kind, model, persona, effort, bot, elo }: Choice): string {
  const parts = {
    model: [model, persona && `persona=${persona}`, effort && `effort=${effort}`],
    bot: [bot],
    stockfish: ["stockfish", elo && `elo=${elo}`],
  };
  return parts[kind].filter(Boolean).join(",");
}
