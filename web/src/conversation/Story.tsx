import type { Call, Entry } from "../api/schema";
import { useDraft } from "../game/Followed";
import type { LiveGame } from "../game/useGame";
import { EntryView } from "./EntryView";
import { ReplyView } from "./Messages";
import { pastPausesFolded } from "./Pause";

interface Props {
  game: LiveGame;
  entries: Entry[];
  failed: Call[];
  isUnderWay: boolean;
}

/**
 * The entries, the failed calls and the words in flight, in the order in which they happened. A
 * reply has the key of its draft, so that it takes over what is drawn and the reader's place in it.
 */
export function Story({ game, entries, failed, isUnderWay }: Props) {
  const draft = useDraft();
  const told = pastPausesFolded(entries, game).map((entry) => ({
    at: entry.at,
    node:
      entry.type === "reply" ? (
        <ReplyView key={entry.call ? `call ${entry.call}` : entry.seq} reply={entry}>
          {!!entry.call && `· call ${entry.call}`}
        </ReplyView>
      ) : (
        <EntryView key={entry.seq} entry={entry} game={game} />
      ),
  }));

  const endOf = (call: Call) => Date.parse(call.started_at) + call.latency_ms;
  const isAnswered = entries.some((entry) => entry.type === "reply" && entry.call === draft?.call);
  if (isUnderWay && draft && !isAnswered) {
    const failure = failed.find(({ id }) => id === draft.call);
    const isStreaming = !failure && game.status === "running";
    told.push({
      at: failure ? endOf(failure) : Number.MAX_VALUE,
      node: <ReplyView key={`call ${draft.call}`} reply={draft} isStreaming={isStreaming} />,
    });
  }

  for (const call of failed) {
    const later = told.findIndex(({ at }) => at > endOf(call));
    told.splice(later < 0 ? told.length : later, 0, {
      at: endOf(call),
      node: (
        <p key={`failed ${call.id}`} class="notice warning">
          Call {call.id} failed: {call.error}
        </p>
      ),
    });
  }
  return <>{told.map(({ node }) => node)}</>;
}
