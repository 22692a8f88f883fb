import { useLayoutEffect, useState } from "preact/hooks";
import type { LiveGame } from "../game/useGame";
import { classes } from "../ui/classes";
import { Icon } from "../ui/Icon";
import { RawCallDialog } from "./RawCall";
import { TurnView } from "./TurnView";
import { type Choice, useReading } from "./useReading";
import "./conversation.css";

interface Props {
  game: LiveGame;
  choice: Choice;
  onSelect(ply: number): void;
  /** Hears whether a reader has stopped following, to read. */
  onHold?(isHeld: boolean): void;
}

/** The game as a conversation. */
export function Conversation({ game, choice, onSelect, onHold }: Props) {
  const { plies } = game;
  const reading = useReading(game, choice);
  const { isLive, isHeld } = reading;
  const [shownCalls, setShownCalls] = useState<number[]>();
  const isReading = isHeld || !!shownCalls;
  useLayoutEffect(() => onHold?.(isReading), [isReading]);

  const current = Math.min(choice.ply ?? plies, plies);
  // The latest turns are on the board already, so only the view has to go to them.
  const select = (ply: number) => (isLive && ply >= plies ? reading.holdAt(ply) : onSelect(ply));
  return (
    <div class="conversation-frame">
      <section
        {...reading.frame}
        class={classes("conversation", isHeld && "held")}
        aria-label="Turns"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        tabIndex={0}
      >
        <ol>
          {game.turns.map((turn) => (
            <TurnView
              key={turn.ply}
              game={game}
              turn={turn}
              isCurrent={turn.ply === current}
              isOpen={reading.isOpen(turn.ply)}
              onSelect={() => select(turn.ply)}
              onShowCalls={setShownCalls}
            />
          ))}
        </ol>
      </section>
      {(isHeld || (game.isOpen && !isLive)) && (
        <button
          type="button"
          class="button primary follow"
          onClick={isHeld ? reading.release : () => onSelect(plies)}
        >
          <Icon name="down" />
          {game.isOpen ? "Follow the game" : "Go to the end"}
        </button>
      )}
      {shownCalls && (
        <RawCallDialog
          game={game.details.id}
          calls={shownCalls}
          onClose={() => setShownCalls(undefined)}
        />
      )}
    </div>
  );
}
