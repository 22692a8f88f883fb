import type { Side } from "../api/schema";
import { isOfType } from "../api/types";
import { compact, count, dollars } from "../format";
import { to } from "../links";
import { isStandIn, SeatName } from "../ui/Names";
import { StatusTag } from "../ui/StatusTag";
import { Clock } from "./Clock";
import { puzzleAt } from "./sides";
import type { LiveGame } from "./useGame";
import "./seat-bar.css";

/** One side's name, what it has used, and its clock. */
export function SeatBar({ game, side, ply }: { game: LiveGame; side: Side; ply: number }) {
  const { details, entries } = game;
  if (puzzleAt(details, side)) {
    return (
      <div class="seat-bar">
        <div>
          <SeatName game={details} side={side} />
          <p class="clipped">Its moves are given</p>
        </div>
      </div>
    );
  }

  const { board, era, contestants } = details;
  const totals = details.seats[side];
  const invalid = entries.filter(isOfType("invalid_move")).filter((move) => move.side === side);

  const facts =
    totals.call_count > 0
      ? [
          `${compact(totals.input_tokens + totals.output_tokens)} tokens`,
          totals.cost_usd === null ? "cost unknown" : dollars(totals.cost_usd),
        ]
      : [];
  if (details.person === side) facts.push(details.is_yours ? "You" : "Challenger");
  else if (!details.is_withheld) facts.push(count(invalid.length, "invalid move"));

  const isStopped = game.status === "paused" && game.turns.at(-1)?.side === side;

  // A stand-in's games may be rated on a board apart, which the server then finds by itself.
  const ratedOn = Object.values(contestants).some(isStandIn) ? null : board;
  // The first game of a player is not on the leaderboard until it is over.
  const href =
    details.ranked && details.scored && contestants.white !== contestants.black
      ? to.player({ contestant: contestants[side], era, board: ratedOn })
      : to.games({ player: details[side] });
  return (
    <div class="seat-bar">
      <div>
        <SeatName game={details} side={side} href={href} />
        <p class="clipped">{facts.join(" · ")}</p>
      </div>
      {isStopped && <StatusTag status={game.status} />}
      <Clock game={game} side={side} ply={ply} />
    </div>
  );
}
