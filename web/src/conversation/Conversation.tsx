import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { LiveGame } from "../game/useGame";
import { RawCallDialog, ShowCall } from "./RawCall";
import { TurnView } from "./TurnView";
import "./conversation.css";

/** A reader who has scrolled further up than this is left in peace. */
const STICKY_PX = 80;

interface Props {
  game: LiveGame;
  ply: number;
  onSelect(ply: number): void;
}

/** The game as a conversation. The turn on the board is open, as is the one under way. */
export function Conversation({ game, ply, onSelect }: Props) {
  const list = useRef<HTMLOListElement>(null);
  const isFollowing = ply === game.plies;
  const [shownCall, setShownCall] = useState<number>();
  const sticks = useRef(true);

  useLayoutEffect(() => {
    const frame = list.current;
    if (!frame) return;
    const reveal = () => {
      const current = frame.querySelector<HTMLElement>(".turn.current");
      if (!isFollowing) frame.scrollTop = (current?.offsetTop ?? 0) - frame.clientHeight / 5;
      else if (sticks.current) frame.scrollTop = frame.scrollHeight;
    };
    if (!isFollowing) {
      sticks.current = true;
      return reveal();
    }
    reveal();
    // Words stream in and turns load without this component hearing of it.
    const observer = new MutationObserver(reveal);
    observer.observe(frame, { childList: true, characterData: true, subtree: true });
    return () => observer.disconnect();
  }, [isFollowing, ply]);

  const onScroll = ({ currentTarget: frame }: { currentTarget: HTMLElement }) => {
    if (!isFollowing) return;
    sticks.current = frame.scrollHeight - frame.scrollTop - frame.clientHeight < STICKY_PX;
  };
  const onToggle = () => {
    sticks.current = false;
  };

  return (
    <ShowCall.Provider value={setShownCall}>
      <ol
        ref={list}
        class="conversation"
        aria-label="Turns"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        tabIndex={0}
        onScroll={onScroll}
        onToggleCapture={onToggle}
      >
        {game.turns.map((turn) => (
          <TurnView
            key={turn.ply}
            game={game}
            turn={turn}
            isCurrent={turn.ply === ply}
            isOpen={turn.ply === ply || (isFollowing && !turn.move)}
            onSelect={() => onSelect(turn.ply)}
          />
        ))}
      </ol>
      {shownCall !== undefined && (
        <RawCallDialog
          game={game.details.id}
          call={shownCall}
          onClose={() => setShownCall(undefined)}
        />
      )}
    </ShowCall.Provider>
  );
}
