import { points } from "../../format";
import { classes } from "../../ui/classes";

interface Props {
  scored: number;
  games: number;
  unscored: number;
  href: string;
}

/** One player's points against another, tinted by who is ahead. */
export function Meeting({ scored, games, unscored, href }: Props) {
  const lead = 2 * scored - games;
  return (
    <a class={classes("meeting", lead > 0 && "ahead", lead < 0 && "behind")} href={href}>
      <strong>{points(scored)}</strong> / {games}
      {unscored > 0 && <small>{unscored} unscored</small>}
    </a>
  );
}
