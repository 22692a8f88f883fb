import { opposite } from "chessops/util";
import type { Game } from "../api/schema";

/** Whether a person plays a model, which has thoughts to hide. A bot or an engine has none. */
export const isAgainstModel = ({ person, contestants }: Game) =>
  person !== null && contestants[opposite(person)].includes("protocol=");
