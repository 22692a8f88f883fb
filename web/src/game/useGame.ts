import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { isExported } from "../address";
import { api } from "../api";
import type { Delta, GameDetails, GameStatus } from "../api/schema";
import { followGame } from "../api/stream";
import {
  failedCallsOf,
  hasEnded,
  type Log,
  openLog,
  withDelta,
  withDetails,
  withEntry,
} from "./log";
import { type Turn, turnsOf } from "./turns";

const TOTALS_INTERVAL_MS = 2_500;
/** No stream tells of a killed process or a failed call, so a silent game is asked how it is. */
const SILENCE_MS = 4_000;
/** A worker analyses a game soon after its end, but there may be no worker. */
const ANALYSIS_WAITS_MS = [0, 1, 1, 2, 2, 3, 5, 8, 13, 21, 34, 55].map((s) => 1_000 * s);

/** It stays the same object while only words stream in. */
export interface LiveGame extends Omit<Log, "draft"> {
  turns: Turn[];
  plies: number;
  /** By the stream, which is ahead of `details`. */
  status: GameStatus;
  /** More may happen. */
  isOpen: boolean;
  isConnected: boolean;
  /** Since the page was opened. */
  failedCalls: number;
}

/** A game, kept up to date from `initial` until it is over and analysed, and the words in flight. */
export function useGame(initial: GameDetails): [game: LiveGame, draft?: Delta] {
  const [log, setLog] = useState(() => openLog(initial));
  const [isConnected, setConnected] = useState(true);
  const { details, entries } = log;
  const isOpen = !isExported && !hasEnded(entries) && details.ending === null;

  const refresh = () =>
    api.game(initial.id).then(
      (fresh) => setLog((old) => withDetails(old, fresh)),
      // The stream shows that the server is away, and the next refresh makes up for this one.
      () => {},
    );

  const isStreaming = !isExported && initial.ending === null && !hasEnded(entries);
  useEffect(() => {
    if (!isStreaming) return;
    return followGame(initial.id, initial.last_seq, {
      onEntry: (entry) => setLog((old) => withEntry(old, entry)),
      onDelta: (delta) => setLog((old) => withDelta(old, delta)),
      onConnection: setConnected,
    });
  }, [isStreaming]);

  const isStale = (entries.at(-1)?.seq ?? 0) > details.last_seq || details.status === "queued";
  useEffect(() => {
    if (!isOpen || !isStale) return;
    const timer = setInterval(refresh, TOTALS_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [isOpen, isStale]);

  useEffect(() => {
    if (!isOpen || isStale) return;
    const timer = setInterval(() => document.hidden || refresh(), SILENCE_MS);
    return () => clearInterval(timer);
  }, [isOpen, isStale, log.draft]);

  // A call that fails and is tried again at once leaves no silence, only a draft that starts anew.
  const draftCall = useRef<number>(undefined);
  useEffect(() => {
    const before = draftCall.current;
    const wasAnswered = entries.some((entry) => entry.type === "reply" && entry.call === before);
    if (log.draft && ((before && !wasAnswered) || statusOf(log) === "paused")) refresh();
    draftCall.current = log.draft?.call;
  }, [log.draft?.call]);

  // Details that were fetched with the end in them need no second look at once.
  const [tries, setTries] = useState(initial.ending === null ? 0 : 2);
  const awaitsAnalysis = !isExported && !isOpen && !details.analysis;
  useEffect(() => {
    const wait = ANALYSIS_WAITS_MS[tries];
    if (!awaitsAnalysis || wait === undefined) return;
    const timer = setTimeout(() => refresh().then(() => setTries(tries + 1)), wait);
    return () => clearTimeout(timer);
  }, [awaitsAnalysis, tries]);

  const turns = useMemo(() => turnsOf(initial.start_fen, entries), [entries]);
  const [plies, status, failedCalls] = [turns.length - 1, statusOf(log), failedCallsOf(log)];
  const { draft, ...settled } = log;
  const game = useMemo(
    () => ({ ...settled, turns, plies, status, isOpen, isConnected, failedCalls }),
    [details, entries, status, isConnected],
  );
  return [game, draft];
}

function statusOf({ details, entries, draft }: Log): GameStatus {
  const last = entries.at(-1);
  if (last?.type === "end") return last.result === "*" ? "abandoned" : "finished";
  if (last?.type === "paused") return "paused";
  if (last && last.seq > details.last_seq) return "running";
  // The words of a killed process stay, though no more come.
  return draft && details.status !== "paused" ? "running" : details.status;
}
