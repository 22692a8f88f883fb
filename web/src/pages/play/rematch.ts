/** The opponents of the latest games, as they were chosen. A game's own record leaves some out. */

import type { Opponents } from "../../api/schema";
import { storage } from "../../shell/storage";
import { type Choice, firstChoice, isPlayable } from "./choice";

const STORAGE_KEY = "plyground-opponents";
const MOST_KEPT = 20;

type Kept = [game: string, opponent: Choice][];

export function remember(game: string, opponent: Choice) {
  const kept = [[game, opponent], ...read()].slice(0, MOST_KEPT);
  try {
    storage()?.setItem(STORAGE_KEY, JSON.stringify(kept));
  } catch {
    // A full storage must not keep anybody from their game.
  }
}

/** The opponent of that game, if it is still on offer. */
export function recall(game: string | null, offer: Opponents, isAdmin: boolean): Choice {
  const usual = firstChoice(offer, isAdmin);
  const choice = { ...usual, ...read().find(([id]) => id === game)?.[1] };
  const isOffered = {
    model: offer.models.some((model) => model.spec === choice.model && isPlayable(model, isAdmin)),
    bot: offer.bots.some(({ spec }) => spec === choice.bot),
    stockfish: offer.has_stockfish,
  };
  return isOffered[choice.kind] ? choice : usual;
}

function read(): Kept {
  try {
    return JSON.parse(storage()?.getItem(STORAGE_KEY) ?? "[]").filter(Array.isArray);
  } catch {
    return [];
  }
}
