import type { Row } from "../../api/schema";

const FIELDS = [
  "rank",
  "name",
  "contestant",
  "elo",
  "low",
  "high",
  "provisional",
  "elo_at_worst",
  "anchored",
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

export function downloadCsv(rows: Row[], name: string) {
  const lines = [FIELDS, ...rows.map((row) => FIELDS.map((field) => cell(row[field])))];
  const file = new Blob(
    lines.map((cells) => `${cells.join(",")}\r\n`),
    { type: "text/csv" },
  );
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(file),
    download: name,
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

/** A spreadsheet would run a name like `=cmd()` as a formula. A negative number is no danger. */
function cell(value: string | number | boolean | null): string {
  if (typeof value !== "string") return String(value ?? "");
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}
