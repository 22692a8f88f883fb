import type { LiveGame } from "../game/useGame";
import { Pause } from "./Pause";

/** Why nothing happens in a game that is not over. */
export function Standstill({ game }: { game: LiveGame }) {
  const last = game.entries.at(-1);
  const reason = reasonOf(game);
  return (
    <div class="standstill" role="status" aria-label="Why the game waits">
      {last?.type === "paused" ? (
        <Pause entry={last} />
      ) : (
        reason && (
          <p class="notice warning">
            <strong>{reason}</strong>
          </p>
        )
      )}
    </div>
  );
}

/** A process that is killed writes no pause into the log, and a queued game has no log. */
function reasonOf({ status, details }: LiveGame): string | undefined {
  const { detail, waits_because, is_yours } = details;
  if (status === "paused") return detail ? `Paused, because ${detail}.` : "Paused.";
  // A person is told at their seat.
  if (status === "queued" && waits_because && !is_yours) return `Queued, because ${waits_because}.`;
  return undefined;
}
