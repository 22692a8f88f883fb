import { address } from "../address";
import type { Delta, Entry } from "./schema";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 8_000;

interface Listener {
  onEntry(entry: Entry): void;
  onDelta(delta: Delta): void;
  onConnection(isConnected: boolean): void;
}

/**
 * Follows a game from the event after `after` to its end, and returns a way to stop.
 *
 * An EventSource gives up for good on an HTTP error, which is what a proxy answers while the server
 * restarts. So every failure is handled here, by connecting anew from the last event seen.
 */
export function followGame(id: string, after: number, listener: Listener): () => void {
  let seen = after;
  let retryMs = FIRST_RETRY_MS;
  let retry: number | undefined;
  let source = connect();

  function connect(): EventSource {
    const opened = new EventSource(address(`api/games/${id}/events`, { after: seen }));
    opened.onopen = () => {
      retryMs = FIRST_RETRY_MS;
      listener.onConnection(true);
    };
    opened.onmessage = ({ data }) => {
      const entry: Entry = JSON.parse(data);
      seen = entry.seq;
      if (entry.type === "end") opened.close();
      listener.onEntry(entry);
    };
    opened.addEventListener("delta", ({ data }) => listener.onDelta(JSON.parse(data)));
    opened.onerror = () => {
      opened.close();
      listener.onConnection(false);
      // The jitter keeps a whole audience from returning at the same instant.
      retry = setTimeout(reconnect, retryMs * (0.5 + Math.random()));
      retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
    };
    return opened;
  }

  function reconnect() {
    source = connect();
  }

  return () => {
    clearTimeout(retry);
    source.close();
  };
}
