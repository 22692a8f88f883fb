import { api } from "../api";
import type { Entry } from "../api/schema";
import type { EntryOf } from "../api/types";
import { count, label, result, whole } from "../format";
import type { LiveGame } from "../game/useGame";
import { isAttempt } from "../puzzles/lines";
import { PuzzleVerdict } from "../puzzles/Marks";
import { Disclosure, Verbatim } from "../ui/Disclosure";
import { PlayerLabel } from "../ui/Names";
import { Excerpt, InvalidMove } from "./Messages";
import { Pause } from "./Pause";

/** Any entry but a move and a reply, which their turn shows. */
export function EntryView({ entry, game }: { entry: Entry; game: LiveGame }) {
  const { details } = game;
  switch (entry.type) {
    case "instructions":
      return <Excerpt title="Instructions" text={entry.text} />;
    case "prompt":
      return <Prompt entry={entry} game={details.id} />;
    case "tool_result":
      return <Excerpt title={entry.is_error ? "Tool error" : "Result"} text={entry.text} />;
    case "engine_log":
      return (
        <Disclosure summary={`UCI log, ${count(entry.lines.length, "line")}`}>
          <Verbatim text={entry.lines.join("\n")} />
        </Disclosure>
      );
    case "invalid_move":
      return <InvalidMove entry={entry} />;
    case "chat":
      return (
        <p class={`bubble ${entry.side}`}>
          <strong>
            <PlayerLabel game={details} side={entry.side} />
          </strong>
          {entry.text}
        </p>
      );
    case "held_chat": {
      const isOver = game.status === "finished" || game.status === "abandoned";
      const fate = isOver
        ? "was not delivered: the game ended before it was moderated"
        : "waits for moderation";
      return isStillHeld(entry, game.entries) ? (
        <p class="aside">
          A message from {details[entry.side]} {fate}.
        </p>
      ) : null;
    }
    case "blocked_chat":
      return <p class="aside">A message from {details[entry.side]} did not pass moderation.</p>;
    case "draw_offer":
      return <p class="notice">{details[entry.side]} offers a draw.</p>;
    case "compaction":
      return (
        <p class="notice">
          At {whole(entry.tokens)} tokens the conversation outgrew its window of{" "}
          {whole(entry.window)}, and starts again from a recap.
        </p>
      );
    case "paused":
      return <Pause entry={entry} />;
    case "resumed":
      return <p class="aside">The game goes on.</p>;
    case "unranked":
      return <p class="notice">From here the game is unranked: {entry.reason}.</p>;
    case "end":
      return isAttempt(details) ? (
        <p class="ending">
          <PuzzleVerdict attempt={details} />
        </p>
      ) : (
        <p class="ending">
          {entry.result !== "*" && <strong>{result(entry.result)}</strong>}
          {details.verdict ?? label(entry.ending)}
        </p>
      );
    case "reply":
    case "move":
    case "luck":
    case "source":
      return null;
  }
}

function Prompt({ entry, game }: { entry: EntryOf<"prompt">; game: string }) {
  return (
    <>
      <Excerpt title="Prompt" text={entry.text} />
      {entry.picture && (
        <Disclosure summary="The picture it saw">
          <img
            src={api.pictureAddress(game, entry.seq)}
            alt={`The board as the model saw it: ${entry.picture.fen}`}
            width={512}
            height={512}
          />
        </Disclosure>
      )}
    </>
  );
}

const isStillHeld = (held: EntryOf<"held_chat">, entries: Entry[]) =>
  !entries.some(
    (entry) =>
      entry.seq > held.seq &&
      (entry.type === "chat" || entry.type === "blocked_chat") &&
      entry.side === held.side,
  );
