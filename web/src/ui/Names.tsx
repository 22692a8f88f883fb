import { opposite } from "chessops/util";
import type { Game, Side } from "../api/schema";
import { sideName } from "../format";
import { puzzleAt } from "../game/sides";
import { puzzleName } from "../puzzles/words";
import { nameAt } from "./playerName";
import { splitName } from "./splitName";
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

/** A name on one line. If it is too long, it is not cut where it differs from the one `beside` it. */
export function LongName({ name, beside }: { name: string; beside?: string }) {
  const [stem, mark] = splitName(name, beside);
  return (
    <span class="long-name" title={name}>
      {stem && <span class="stem">{stem}</span>}
      <span>{mark}</span>
    </span>
  );
}

export const PlayerLabel = ({ game, side }: { game: Game; side: Side }) => (
  <LongName name={nameAt(game, side)} beside={nameAt(game, opposite(side))} />
);

/** Who holds one side of a game. */
export function SeatName({ game, side, href }: { game: Game; side: Side; href?: string }) {
  const puzzle = puzzleAt(game, side);
  const name = puzzle ? (
    <LongName name={puzzleName(puzzle)} />
  ) : (
    <PlayerLabel game={game} side={side} />
  );
  return (
    <span class="seat-name">
      <SideMark side={side} />
      {href ? <a href={href}>{name}</a> : name}
      {isStandIn(game.contestants[side]) && <StandInTag />}
    </span>
  );
}
