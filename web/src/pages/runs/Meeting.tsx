import type { GameFilter } from "../../api/types";
import { points } from "../../format";
import { to } from "../../links";
import { classes } from "../../ui/classes";

interface Props {
  scored: number;
  games: number;
  unscored: number;
  /** Chooses the pair's games. */
  filter: GameFilter;
}

/** One player's points against another, tinted by who is ahead. */
export function Meeting({ scored, games, unscored, filter }: Props) {
  const lead = 2 * scored - games;
  return (
    <>
      <a
        class={classes("meeting", lead > 0 && "ahead", lead < 0 && "behind")}
        href={to.games({ ...filter, outcome: "scored" })}
      >
        <strong>{points(scored)}</strong> / {games}
      </a>
      {unscored > 0 && (
        <a class="small" href={to.games({ ...filter, outcome: "unscored" })}>
          {unscored} unscored
        </a>
      )}
    </>
  );
}
