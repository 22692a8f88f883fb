/** The server's filters of games, for a static copy. */

import { storedName } from "./leaderboards";
import type { Game } from "./schema";
import type { GameFilter } from "./types";

/** What a game does not say of itself. */
export interface Surroundings {
  /** The names of all the leaderboards. */
  boards: string[];
  /** The runs that have the filter's tag. */
  taggedRuns: string[];
}

export function passes(game: Game, filter: GameFilter, around: Surroundings): boolean {
  const { player, contestant, opponent, model, board, era, run, result, ending, status } = filter;
  const seated = Object.values(game.contestants);
  const sought = player?.trim().toLowerCase();
  const isOver = game.ending !== null;
  return [
    !sought || [game.white, game.black].some((name) => name.toLowerCase().includes(sought)),
    !contestant || seated.includes(contestant),
    !opponent || seated.includes(opponent),
    !model || hasModel(game, model),
    !board || isOnBoard(game, board, !!era && around.boards.includes(`${board}-scripted`)),
    !era || (isCountable(game) && game.era === era),
    hasOutcome(game, filter),
    !run || game.run === run,
    !filter.tag || around.taggedRuns.includes(game.run),
    filter.puzzles !== false || game.puzzle === null,
    !result || game.result === result,
    !ending || game.ending === ending,
    // Nothing in a copy is live.
    !status || { running: false, unfinished: !isOver, over: isOver }[status],
    !filter.before || Number(game.id) < Number(filter.before),
  ].every(Boolean);
}

const hasModel = ({ contestants }: Game, id: string) =>
  Object.values(contestants).some((key) => key.startsWith(`${id},protocol=`));

/** `hasTwin` says that the stand-in's games count on a board of their own. */
function isOnBoard(game: Game, board: string, hasTwin: boolean): boolean {
  if (game.board !== storedName(board)) return false;
  const hasStandIn = hasModel(game, "scripted");
  return board === game.board ? !(hasTwin && hasStandIn) : hasStandIn;
}

/** Imported games are unranked, but have leaderboards of their own. */
function isCountable(game: Game): boolean {
  const isImported = /^imported(-|$)/.test(game.board);
  return [
    game.ranked || (isImported && game.excluded === null),
    game.contestants.white !== game.contestants.black,
    game.white !== "?" && game.black !== "?",
    game.ending !== "cancelled" || game.plies > 0,
  ].every(Boolean);
}

function hasOutcome(game: Game, { outcome, era, contestant, opponent }: GameFilter): boolean {
  if (!outcome && !era) return true;
  if (outcome === "unscored") return game.status === "abandoned";
  if (!game.scored) return false;
  if (outcome === "drawn") return game.result === "1/2-1/2";
  const own = contestant || opponent;
  if (!own || (outcome !== "won" && outcome !== "lost")) return true;
  if (game.result === "1/2-1/2") return false;
  return (
    game.contestants[(game.result === "1-0") === (outcome === "won") ? "white" : "black"] === own
  );
}
