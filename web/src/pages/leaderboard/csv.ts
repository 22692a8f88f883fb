import type { Row } from "../../api/schema";
import { pointOf } from "./boards";

const FIELDS = [
  "rank",
  "name",
  "contestant",
  "revision",
  "elo",
  "margin",
  "low",
  "high",
  "provisional",
  "elo_at_worst",
  "anchored",
  "rung",
  "scripted",
  "group",
  "games",
  "wins",
  "draws",
  "losses",
  "unscored",
  "invalid_move_rate",
  "forfeit_rate",
  "accuracy",
  "consistency",
  "cost_per_game_usd",
  "latency_per_move_ms",
] as const;

/** As on the page, a rating with an open side is only its bound. */
export function csvOf(rows: Row[]): string {
  const cellsOf = (row: Row) =>
    FIELDS.map((field) => cell(field === "elo" ? pointOf(row) : row[field]));
  return [FIELDS, ...rows.map(cellsOf)].map((cells) => `${cells.join(",")}\r\n`).join("");
}

/** A spreadsheet would run a name like `=cmd()` as a formula. A negative number is no danger. */
function cell(value: string | number | boolean | null): string {
  if (typeof value !== "string") return String(value ?? "");
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}
