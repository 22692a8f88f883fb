import type { Game } from "../../api/schema";
import { boardTitle } from "../../boardNames";
import { count, dollars, label, result } from "../../format";
import { standingOf } from "../../game/standing";
import { to } from "../../links";
import { isAttempt } from "../../puzzles/lines";
import { MarkTag } from "../../puzzles/Marks";
import { SeatName } from "../../ui/Names";
import { StatusTag } from "../../ui/StatusTag";
import { When } from "../../ui/When";
import "./games.css";

/** Each row shows as much as the list's width allows. */
export function GameList({ games }: { games: Game[] }) {
  return (
    <ul class="game-list">
      {games.map((game) => (
        <li key={game.id}>
          <a href={to.game(game.id)}>
            <span class="muted if-wide">{game.id}</span>
            <span>
              <SeatName game={game} side="white" />
              <SeatName game={game} side="black" />
            </span>
            <span class="if-wide">
              <span class="clipped" title={game.board}>
                {game.puzzle ? game.board : boardTitle(game.board)}
              </span>
              <small>
                {standingOf(game)}
                {game.variant === "chess960" && " · Chess960"}
              </small>
            </span>
            <span class="if-wide">
              <span>{count(movesIn(game), "move")}</span>
              <small>{game.invalid_moves.white + game.invalid_moves.black} invalid</small>
            </span>
            <span class="if-wide">
              <When at={game.ended_at ?? game.started_at} />
              <small>{game.call_count > 0 ? dollars(game.cost_usd) : "No calls"}</small>
            </span>
            <Outcome game={game} />
          </a>
        </li>
      ))}
    </ul>
  );
}

/** Of a puzzle's moves, only the solver's count. */
const movesIn = ({ plies, puzzle }: Game) => (puzzle ? Math.floor : Math.ceil)(plies / 2);

function Outcome({ game }: { game: Game }) {
  if (isAttempt(game)) {
    return (
      <span class="game-outcome">
        <MarkTag attempt={game} />
      </span>
    );
  }
  return (
    <span class="game-outcome">
      {game.scored ? <strong>{result(game.result)}</strong> : <StatusTag status={game.status} />}
      {game.ending && <small>{label(game.ending)}</small>}
      {game.variant === "chess960" && <span class="tag if-narrow">Chess960</span>}
      {game.excluded !== null && <span class="tag warning if-narrow">Excluded</span>}
    </span>
  );
}
