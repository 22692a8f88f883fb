/** What is known of a game, and how each piece of news changes that. */

import type { Delta, Entry, GameDetails } from "../api/schema";

export interface Log {
  details: GameDetails;
  /** In order. Up to `wholeAfter` there are only the light ones; from there on, all. */
  entries: Entry[];
  wholeAfter: number;
  /** How many calls had ended by then. */
  callsBefore: number;
  /** All the words so far of the call in flight. */
  draft?: Delta;
}

export const openLog = (details: GameDetails): Log => ({
  details,
  entries: details.events,
  wholeAfter: details.last_seq,
  callsBefore: details.call_count,
});

export function withEntry(log: Log, entry: Entry): Log {
  // A log that has started afresh can be ahead of its stream.
  if (entry.seq <= log.wholeAfter) return log;
  const settlesDraft =
    entry.type === "reply"
      ? (entry.call ?? 0) >= (log.draft?.call ?? 0)
      : entry.type === "paused" || entry.type === "end";
  return { ...log, entries: [...log.entries, entry], draft: settlesDraft ? undefined : log.draft };
}

/** A new connection sends a call's parts again from the first, so those already in are skipped. */
export function withDelta(log: Log, delta: Delta): Log {
  const { draft } = log;
  if (draft?.call !== delta.call) return { ...log, draft: delta };
  if (delta.part <= draft.part) return log;
  const [reasoning, text] = [draft.reasoning + delta.reasoning, draft.text + delta.text];
  return { ...log, draft: { ...delta, reasoning, text } };
}

/** The stream of a person's game left the thoughts out, so at its end the log starts afresh. */
export function withDetails(log: Log, details: GameDetails): Log {
  return log.details.is_withheld && !details.is_withheld ? openLog(details) : { ...log, details };
}

/** The calls since the log was opened that the totals count, but that left no reply. */
export function failedCallsOf({ details, entries, wholeAfter, callsBefore }: Log): number {
  const replies = entries.filter(
    ({ type, seq }) => type === "reply" && seq > wholeAfter && seq <= details.last_seq,
  );
  return details.call_count - callsBefore - replies.length;
}

export const hasEnded = (entries: Entry[]) => entries.at(-1)?.type === "end";

/** Both lists in one, in order and with no entry twice. */
export function merged(first: Entry[], second: Entry[]): Entry[] {
  const bySeq = new Map([...first, ...second].map((entry) => [entry.seq, entry]));
  return [...bySeq.values()].sort((a, b) => a.seq - b.seq);
}
