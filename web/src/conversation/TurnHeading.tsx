import { isOfType } from "../api/types";
import { evaluationText, GLYPHS } from "../chess/evaluation";
import { moveNumber } from "../chess/position";
import { duration } from "../format";
import { puzzleAt } from "../game/sides";
import type { Turn } from "../game/turns";
import type { LiveGame } from "../game/useGame";
import { classes } from "../ui/classes";
import { PlayerLabel, SideMark } from "../ui/Names";

export function TurnHeading({ game, turn }: { game: LiveGame; turn: Turn }) {
  const { details } = game;
  const analysed = details.analysis?.moves[turn.ply - 1];
  const invalid = turn.entries.filter(isOfType("invalid_move")).length;
  const isBook = turn.ply <= (details.opening?.split(" ").length ?? 0);
  const given = puzzleAt(details, turn.side) ? "given" : isBook && "book";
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
        <span class="turn-activity">{activityOf(game, turn)}</span>
      )}
      <span class="turn-player">
        <PlayerLabel game={details} side={turn.side} />
      </span>
      {invalid > 0 && <span class="tag danger">{invalid} invalid</span>}
      {turn.move && <span class="turn-figure time">{given || duration(turn.move.ms)}</span>}
      {analysed && <span class="turn-figure evaluation">{evaluationText(analysed.eval)}</span>}
    </>
  );
}

function activityOf({ details, status, isOpen }: LiveGame, { side }: Turn): string {
  if (status === "running") return details.person === side ? "to move" : "thinking";
  return isOpen || status === "paused" ? status : "no move";
}
