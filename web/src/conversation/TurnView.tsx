import { useMemo } from "preact/hooks";
import type { Entry, MoveAnalysis } from "../api/schema";
import { isOfType } from "../api/types";
import { lossText } from "../chess/evaluation";
import { capitalised } from "../format";
import { merged } from "../game/log";
import type { Turn } from "../game/turns";
import type { LiveGame } from "../game/useGame";
import { classes } from "../ui/classes";
import { Problem } from "../ui/Loaded";
import { Story } from "./Story";
import { TurnHeading } from "./TurnHeading";
import { useWholeTurn } from "./useWholeTurn";

/** What a folded turn still shows. */
const ALWAYS_SHOWN = new Set<Entry["type"]>([
  "chat",
  "held_chat",
  "blocked_chat",
  "draw_offer",
  "paused",
  "resumed",
  "unranked",
  "end",
]);

interface Props {
  game: LiveGame;
  turn: Turn;
  isCurrent: boolean;
  isOpen: boolean;
  onSelect(): void;
  onShowCalls(calls: number[]): void;
}

export function TurnView({ game, turn, isCurrent, isOpen, onSelect, onShowCalls }: Props) {
  const { whole, isLoading, error } = useWholeTurn(game, turn, isOpen);
  const analysed = game.details.analysis?.moves[turn.ply - 1];
  const entries = isOpen
    ? merged(turn.entries, whole?.events ?? [])
    : turn.entries.filter(({ type }) => ALWAYS_SHOWN.has(type));
  const failed = (isOpen && whole?.calls.filter(({ error }) => error !== null)) || [];
  const answered = entries.filter(isOfType("reply")).flatMap(({ call }) => call || []);
  const calls = [...new Set([...answered, ...failed.map(({ id }) => id)])].sort((a, b) => a - b);

  // A game can end in mid-turn, and what was said in that turn is still its player's.
  const isBegun = calls.length > 0 || [...turn.entries, ...entries].some((it) => "side" in it);
  // Every entry that streams in comes past each of hundreds of turns.
  const heading = useMemo(
    () => <TurnHeading game={game} turn={turn} />,
    turn.move ? [turn.move, turn.entries.length, analysed] : [game],
  );
  return (
    <li class={classes("turn", isCurrent && "current", isOpen && "open")} data-ply={turn.ply}>
      {(game.isOpen || isBegun) && (
        <div class="turn-bar">
          <button
            type="button"
            class="turn-heading"
            aria-expanded={isOpen}
            // Hundreds of turns would be as many tab stops, and the arrow keys reach them all.
            tabIndex={isCurrent ? 0 : -1}
            onClick={onSelect}
          >
            {heading}
          </button>
          {calls.length > 0 && (
            <button type="button" class="raw-call" onClick={() => onShowCalls(calls)}>
              {calls.length > 1 ? "Raw calls" : "Raw call"}
            </button>
          )}
        </div>
      )}
      <div class="turn-body">
        {isOpen && analysed && <Remark move={analysed} />}
        {isOpen && isLoading && turn.move && <div class="skeleton line" />}
        {isOpen && <Problem error={error} />}
        {(isOpen || entries.length > 0) && (
          <Story game={game} entries={entries} failed={failed} isUnderWay={isOpen && !turn.move} />
        )}
      </div>
    </li>
  );
}

function Remark({ move }: { move: MoveAnalysis }) {
  if (!move.judgement) return null;
  return (
    <p class={move.judgement}>
      <span class="remark">
        {capitalised(move.judgement)}.{move.best_move && ` ${move.best_move} was best.`}
      </span>{" "}
      <span class="muted">Winning chance {lossText(move)}</span>
    </p>
  );
}
