import { address } from "../address";
import type { Delta, Entry } from "./schema";
import { takePlace } from "./streamPlaces";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 8_000;
/** News is passed on in batches, each drawn once: a late viewer gets thousands of words at once. */
const BATCH_MS = 40;
/** A tab without a place listens for so long, and then leaves its connection to others as long. */
const VISIT_MS = 700;

interface Listener {
  onEntry(entry: Entry): void;
  onDelta(delta: Delta): void;
  onConnection(isConnected: boolean): void;
}

/**
 * Follows a game from the event after `after` to its end, and returns a way to stop. A hidden tab
 * holds no connection, and catches up when it is shown.
 *
 * An EventSource gives up for good on an HTTP error, which is what a proxy answers while the server
 * restarts. So every failure is handled here, by connecting anew from the last event seen.
 */
export function followGame(id: string, after: number, listener: Listener): () => void {
  let seen = after;
  let retryMs = FIRST_RETRY_MS;
  let timer: number | undefined;
  let connection: AbortController | undefined;
  const batch: (() => void)[] = [];

  function passOn(tell: () => void) {
    if (batch.push(tell) > 1) return;
    setTimeout(() => {
      for (const each of batch.splice(0)) each();
    }, BATCH_MS);
  }

  function disconnect() {
    clearTimeout(timer);
    connection?.abort();
  }

  function reconnectIn(ms: number) {
    disconnect();
    // The jitter keeps a whole audience from returning at the same instant.
    timer = setTimeout(connect, ms * (0.5 + Math.random()));
  }

  async function connect() {
    disconnect();
    if (document.hidden) return;
    connection = new AbortController();
    const { signal } = connection;
    const givePlaceBack = await takePlace();
    if (signal.aborted) return givePlaceBack?.();

    const source = new EventSource(address(`api/games/${id}/events`, { after: seen }));
    signal.onabort = () => {
      source.close();
      givePlaceBack?.();
    };
    source.onopen = () => {
      retryMs = FIRST_RETRY_MS;
      listener.onConnection(true);
      if (!givePlaceBack) timer = setTimeout(() => reconnectIn(VISIT_MS), VISIT_MS);
    };
    source.onmessage = ({ data }) => {
      const entry: Entry = JSON.parse(data);
      seen = entry.seq;
      if (entry.type === "end") stop();
      passOn(() => listener.onEntry(entry));
    };
    source.addEventListener("delta", ({ data }) => {
      const delta: Delta = JSON.parse(data);
      passOn(() => listener.onDelta(delta));
    });
    source.onerror = () => {
      listener.onConnection(false);
      reconnectIn(retryMs);
      retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
    };
  }

  function stop() {
    document.removeEventListener("visibilitychange", connect);
    disconnect();
  }

  document.addEventListener("visibilitychange", connect);
  connect();
  return stop;
}
