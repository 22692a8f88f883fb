import { to } from "../../links";

interface Props {
  board: { name: string; eras: number[] };
  current?: number;
}

/** A way to each of a board's eras, if it has more than one. */
export function Eras({ board: { name, eras }, current }: Props) {
  if (eras.length < 2) return null;
  return (
    <nav class="segments" aria-label="Eras">
      {eras.map((era) => (
        <a key={era} href={to.leaderboard(name, era)} aria-current={era === current || undefined}>
          Era {era}
        </a>
      ))}
    </nav>
  );
}
