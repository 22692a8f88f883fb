import type { Puzzle } from "../api/schema";
import { label, sideName } from "../format";
import { themeName } from "./words";

/** Who is to move, how hard the puzzle is, and its themes. */
export function About({ puzzle: { solver, difficulty, rating, themes } }: { puzzle: Puzzle }) {
  const facts = [
    `${sideName(solver)} to move`,
    difficulty && label(difficulty),
    rating !== null && `Puzzle rating ${rating}`,
  ];
  return (
    <div class="row">
      <span class="muted small">{facts.filter(Boolean).join(" · ")}</span>
      {themes.map((theme) => (
        <span key={theme} class="tag">
          {themeName(theme)}
        </span>
      ))}
    </div>
  );
}
