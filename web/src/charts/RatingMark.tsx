import type { Range } from "./scale";

interface Rated {
  elo: number | null;
  low: number | null;
  high: number | null;
}

/** Where a rating is drawn. With an open side that is its bound, since a point would be a guess. */
export const heightOf = ({ elo, low, high }: Rated) =>
  low !== null && high !== null ? elo : (low ?? high);

interface Props {
  rated: Rated;
  left: number;
  y(rating: number): number;
  range: Range;
}

/** A dot on its interval, or for a bound a triangle that points to the open side. */
export function RatingMark({ rated, left, y, range }: Props) {
  const { low, high } = rated;
  const top = y(heightOf(rated) ?? 0);
  return (
    <>
      <path class="whisker" d={`M${left} ${y(low ?? range[0])}V${y(high ?? range[1])}`} />
      {low !== null && high !== null ? (
        <circle class="mark" cx={left} cy={top} r={5} />
      ) : (
        <path class="mark" d={`M${left - 6} ${top}h12l-6 ${low === null ? 10 : -10}z`} />
      )}
    </>
  );
}
