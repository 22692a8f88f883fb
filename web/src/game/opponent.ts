import { opposite } from "chessops/util";
import type { Game } from "../api/schema";
import { isModelAt } from "./sides";

/** Whether a person plays a model, which has thoughts to hide. A bot or an engine has none. */
export const isAgainstModel = (game: Game) =>
  game.person !== null && isModelAt(game, opposite(game.person));
