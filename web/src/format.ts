import type { Side } from "./api/schema";

type Maybe = number | null | undefined;

export const UNKNOWN = "–";

const compactNumber = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumFractionDigits: 1,
});
const relativeTime = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const TIME_UNITS = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
] as const;

const ifKnown = (write: (value: number) => string) => (value: Maybe) =>
  value == null ? UNKNOWN : write(value);

/** As the command line rounds: an exact half goes to the even digit. */
export function fixed(value: number, digits: number): string {
  const isHalf = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
  const scale = 10 ** digits;
  return (isHalf ? (2 * Math.round((value * scale) / 2)) / scale : value).toFixed(digits);
}

const rounded = (value: number) => Number(fixed(value, 0)) || 0;

export const whole = ifKnown((value) => rounded(value).toLocaleString("en"));
export const compact = ifKnown((value) => compactNumber.format(value));
export const rating = ifKnown((value) => String(rounded(value)).replace("-", "−"));
export const percent = ifKnown((value) => `${fixed(value, 1)}%`);
export const share = ifKnown((value) => percent(100 * value));

/** A call can cost a thousandth of a cent, which two decimals would show as free. */
export const dollars = ifKnown((usd) => {
  if (usd === 0) return "$0";
  return usd >= 0.1
    ? usd.toLocaleString("en", { style: "currency", currency: "USD" })
    : `$${usd.toLocaleString("en", { maximumSignificantDigits: 2 })}`;
});

export const duration = ifKnown((ms) => {
  if (ms < 1_000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1_000).toFixed(1)} s` : clock(ms);
});

export function clock(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1_000));
  const [hours, minutes] = [Math.floor(seconds / 3_600), Math.floor(seconds / 60) % 60];
  const pad = (part: number) => String(part).padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(seconds % 60)}`;
}

export function ago(timestamp: string): string {
  const seconds = (Date.now() - Date.parse(timestamp)) / 1_000;
  const unit = TIME_UNITS.find(([, length]) => seconds >= length);
  return unit ? relativeTime.format(-Math.floor(seconds / unit[1]), unit[0]) : "just now";
}

export const points = (score: number) =>
  score % 1 === 0 ? String(score) : `${Math.floor(score) || ""}½`;

export const count = (amount: number, one: string, many = `${one}s`) =>
  `${whole(amount)} ${amount === 1 ? one : many}`;

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** `king_in_check` as `King in check`. */
export const label = (identifier: string) =>
  capitalised(
    identifier.replace(/[_-]/g, " ").replace(/^(pgn|fen)\b/, (name) => name.toUpperCase()),
  );

export const result = (pgn: string) => pgn.replaceAll("1/2", "½").replace("-", "–");

export const sideName = (side: Side) => capitalised(side);
