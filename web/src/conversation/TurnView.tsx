import type { Entry, MoveAnalysis } from "../api/schema";
import { isOfType } from "../api/types";
import { evaluationText, GLYPHS } from "../chess/evaluation";
import { moveNumber } from "../chess/position";
import { capitalised, duration } from "../format";
import { merged } from "../game/log";
import { puzzleAt } from "../game/sides";
import type { Turn } from "../game/turns";
import type { LiveGame } from "../game/useGame";
import { classes } from "../ui/classes";
import { Problem } from "../ui/Loaded";
import { SideMark } from "../ui/Names";
import { EntryView } from "./EntryView";
import { withPausesFolded } from "./Pause";
import { RawCallButton } from "./RawCall";
import { useWholeTurn } from "./useWholeTurn";
import { Words } from "./Words";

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
}

export function TurnView({ game, turn, isCurrent, isOpen, onSelect }: Props) {
  const { whole, isLoading, error } = useWholeTurn(game, turn, isOpen);
  const analysed = game.details.analysis?.moves[turn.ply - 1];
  const draft = turn.move ? undefined : game.draft;
  const entries = isOpen
    ? merged(turn.entries, whole?.events ?? [])
    : turn.entries.filter(({ type }) => ALWAYS_SHOWN.has(type));
  const unanswered = isOpen ? whole?.calls.filter(({ error }) => error !== null) : [];

  return (
    <li class={classes("turn", isCurrent && "current")}>
      {(turn.move || game.isOpen) && (
        <button
          type="button"
          class="turn-heading"
          aria-expanded={isOpen}
          // Hundreds of turns would be as many tab stops, and the arrow keys reach them all.
          tabIndex={isCurrent ? 0 : -1}
          onClick={onSelect}
        >
          <Heading game={game} turn={turn} analysed={analysed} />
        </button>
      )}
      <div class="turn-body">
        {isOpen && analysed?.judgement && (
          <p class={`remark ${analysed.judgement}`}>
            {capitalised(analysed.judgement)}.
            {analysed.best_move && ` ${analysed.best_move} was best.`}
          </p>
        )}
        {isOpen && isLoading && turn.move && <div class="skeleton line" />}
        {isOpen && <Problem error={error} />}
        {unanswered?.map(({ id, error }) => (
          <p key={id} class="notice warning">
            A call failed: {error} <RawCallButton call={id} />
          </p>
        ))}
        {withPausesFolded(entries).map((entry) => (
          <EntryView key={entry.seq} entry={entry} game={game} />
        ))}
        {isOpen && draft && <Words reasoning={draft.reasoning} text={draft.text} isStreaming />}
      </div>
    </li>
  );
}

function Heading({
  game,
  turn,
  analysed,
}: Pick<Props, "game" | "turn"> & { analysed?: MoveAnalysis }) {
  const { details, status } = game;
  const invalid = turn.entries.filter(isOfType("invalid_move")).length;
  const isBook = turn.ply <= (details.opening?.split(" ").length ?? 0);
  const given = puzzleAt(details, turn.side) ? "given" : isBook && "book";
  const activity = details.person === turn.side ? "to move" : "thinking";
  return (
    <>
      <span class="turn-number">{moveNumber(turn.before)}</span>
      <SideMark side={turn.side} />
      {turn.move ? (
        <strong class={classes("turn-move", analysed?.judgement)}>
          {turn.move.san}
          {analysed?.judgement && GLYPHS[analysed.judgement]}
        </strong>
      ) : (
        <span class="turn-activity">{status === "running" ? activity : status}</span>
      )}
      <span class="turn-player clipped">{details[turn.side]}</span>
      {invalid > 0 && <span class="tag danger">{invalid} invalid</span>}
      {turn.move && <span class="turn-figure">{given || duration(turn.move.ms)}</span>}
      {analysed && <span class="turn-figure evaluation">{evaluationText(analysed.eval)}</span>}
    </>
  );
}
