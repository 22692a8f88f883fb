import type { Game, Side } from "../api/schema";
import { sideName } from "../format";
import { puzzleAt } from "../game/sides";
import { puzzleName } from "../puzzles/words";
import "./parts.css";

export const SideMark = ({ side }: { side: Side }) => (
  <span class={`side-mark ${side}`} role="img" aria-label={sideName(side)} />
);

export const StandInTag = () => (
  <span class="tag warning" title="A script that imitates a model. It is not a language model.">
    stand-in
  </span>
);

/** Whether a contestant, a spec or a name is that of the scripted model. */
export const isStandIn = (identity: string) => /^scripted\b/.test(identity);

/** Who holds one side of a game. */
export function SeatName({ game, side, href }: { game: Game; side: Side; href?: string }) {
  const puzzle = puzzleAt(game, side);
  const name = puzzle ? puzzleName(puzzle) : game[side];
  return (
    <span class="seat-name">
      <SideMark side={side} />
      {href ? (
        <a class="clipped" title={name} href={href}>
          {name}
        </a>
      ) : (
        <span class="clipped" title={name}>
          {name}
        </span>
      )}
      {isStandIn(game.contestants[side]) && <StandInTag />}
    </span>
  );
}
