import type { Player } from "../../api/schema";
import type { GameFilter } from "../../api/types";
import { dollars, duration, fixed, percent, rating, share, whole } from "../../format";
import { to } from "../../links";
import { Figures } from "../../ui/Figures";
import { marginText, ratingText } from "../leaderboard/boards";

/** The figures of its row on the leaderboard. */
export function Headline({ player: { board, era, row } }: { player: Player }) {
  const choice = { board, era, contestant: row.contestant };
  const href = to.ratedGames(choice);
  const tally = (games: number, outcome: GameFilter["outcome"]) => (
    <a href={to.ratedGames(choice, { outcome })}>
      {whole(games)} {outcome}
    </a>
  );
  // With only losses, more of them give no point either.
  const worst = row.low === null ? null : row.elo_at_worst;
  const atWorst = worst === null ? "" : `, at worst ${rating(worst)}`;
  return (
    <Figures
      figures={[
        {
          name: row.provisional ? "Provisional rating" : "Rating",
          value: ratingText(row, row.provisional),
          note: row.elo !== null && (marginText(row) || "a 95% bound") + atWorst,
          href,
        },
        {
          name: "Games",
          value: whole(row.games),
          note: (
            <span class="tallies">
              {tally(row.wins, "won")} {tally(row.draws, "drawn")} {tally(row.losses, "lost")}{" "}
              {row.unscored > 0 && tally(row.unscored, "unscored")}
            </span>
          ),
          href,
        },
        {
          name: "Accuracy",
          value: percent(row.accuracy),
          note: row.consistency !== null && `± ${fixed(row.consistency, 1)} by game`,
          href,
        },
        {
          name: "Invalid moves",
          value: share(row.invalid_move_rate),
          note: row.forfeit_rate !== null && `${share(row.forfeit_rate)} forfeited`,
          href,
        },
        { name: "Cost", value: dollars(row.cost_per_game_usd), note: "for a game", href },
        { name: "Time", value: duration(row.latency_per_move_ms), note: "for a move", href },
      ]}
    />
  );
}
