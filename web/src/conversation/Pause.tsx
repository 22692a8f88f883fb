import type { Entry, PauseCause } from "../api/schema";
import type { EntryOf } from "../api/types";
import type { LiveGame } from "../game/useGame";

const SENTENCES: Record<PauseCause, string> = {
  provider: "Paused, because the model’s provider is down or busy.",
  rejected: "Paused, because the model’s provider refused the request.",
  quota: "Paused, because the account with the model’s provider is out of credit.",
  setup: "Paused, because a player is not set up correctly.",
  budget: "Paused, because the budget has no room for another call.",
  halted: "Paused, because all calls to models are halted.",
  interrupted: "Paused, because the program that runs the game was stopped.",
};

export function Pause({ entry }: { entry: EntryOf<"paused"> }) {
  const detail = detailOf(entry);
  return (
    <p class="notice warning pause">
      <strong>{SENTENCES[entry.cause]}</strong> {detail && <span>{detail}</span>}
    </p>
  );
}

/** What the reason adds to the sentence. It may begin with a name, so its letter case is kept. */
function detailOf({ cause, reason }: EntryOf<"paused">): string | undefined {
  if (cause === "interrupted") return undefined;
  return cause === "halted" ? reason.match(/\((.+)\)/)?.[1] : reason;
}

/**
 * Of pauses with nothing between them but the attempts to go on, only the last is kept. One that
 * still lasts is left out, because it stands above the conversation.
 */
export function pastPausesFolded(entries: Entry[], game: LiveGame): Entry[] {
  const kept: Entry[] = [];
  for (const entry of entries) {
    const last = kept.at(-1)?.type === "resumed" ? -2 : -1;
    if (entry.type === "paused" && kept.at(last)?.type === "paused") kept.splice(last);
    kept.push(entry);
  }
  const latest = game.entries.at(-1);
  return kept.filter(({ type, seq }) => type !== "paused" || seq !== latest?.seq);
}
