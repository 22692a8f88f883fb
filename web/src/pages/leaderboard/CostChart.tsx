import type { Board, Row } from "../../api/schema";
import { MarkLabel } from "../../charts/MarkLabel";
import { Plot } from "../../charts/Plot";
import { heightOf, RatingMark } from "../../charts/RatingMark";
import { extent, polyline, type Range } from "../../charts/scale";
import { dollars, rating } from "../../format";
import { to } from "../../links";
import { Card } from "../../ui/Card";
import { pointOf, ratingText } from "./boards";

const MOST_NAMED = 8;
/** In powers of ten: how far left of the cheapest price the free players stand. */
const FREE_GAP = 0.7;

type Point = Row & { height: number; cost: number };

interface Props {
  board: Board;
  ladder: number[];
}

export function CostChart({ board, ladder }: Props) {
  // Ratings of different groups do not compare, so only the first is drawn.
  const points = board.rows
    .flatMap((row) => {
      const [height, cost] = [heightOf(row), row.cost_per_game_usd];
      return height !== null && cost !== null && row.group === 1 ? { ...row, height, cost } : [];
    })
    .sort((a, b) => a.cost - b.cost || b.height - a.height);
  if (!points.some(({ cost }) => cost > 0)) return null;
  return (
    <Card
      title="Rating against cost"
      aside={<span class="muted">On the line, nothing cheaper is stronger</span>}
    >
      <Scatter board={board} ladder={ladder} points={points} />
    </Card>
  );
}

/** `points` are in order of cost, which is drawn on a logarithmic scale. */
function Scatter({ board, ladder, points }: Props & { points: Point[] }) {
  const measured = points.filter((point) => pointOf(point) !== null);
  const frontier = measured.filter(({ height }, at) =>
    measured.slice(0, at).every((cheaper) => cheaper.height < height),
  );
  const priced = extent(
    points.map(({ cost }) => (cost > 0 ? Math.log10(cost) : null)),
    0,
  );
  const [lowest, highest] = [Math.floor(priced[0]), Math.floor(priced[1]) + 1];
  const hasFree = points.some(({ cost }) => cost === 0);
  const free = lowest - FREE_GAP;
  const place = ({ cost }: Point) => (cost > 0 ? Math.log10(cost) : free);
  const decades = Array.from({ length: highest - lowest + 1 }, (_, at) => lowest + at);
  const ratings: Range = extent(
    points.flatMap(({ low, high }) => [low, high]),
    80,
  );

  return (
    <Plot
      label="Each player’s rating against its cost for a game"
      height={340}
      rungs={points.some((point) => point.connected_to_anchor) ? ladder : []}
      x={{
        title: "Cost of a game",
        range: [(hasFree ? free : lowest) - 0.15, highest + 0.1],
        ticks: hasFree ? [free, ...decades] : decades,
        write: (power) => (power === free ? "Free" : dollars(10 ** power)),
      }}
      y={{ range: ratings, write: rating }}
    >
      {({ x, y, right }) => (
        <g class={points.length > MOST_NAMED ? "crowded" : undefined}>
          <polyline
            class="line"
            points={polyline(frontier.map((point) => [x(place(point)), y(point.height)]))}
          />
          {points.map((point) => {
            const { contestant, name, height, cost } = point;
            const left = x(place(point));
            const text = pointOf(point) === null ? `${name}, ${ratingText(point)}` : name;
            return (
              <a
                key={contestant}
                class={frontier.includes(point) ? undefined : "beaten"}
                href={to.player({ board: board.name, era: board.era, contestant })}
                aria-label={`${name}: ${ratingText(point)} at ${dollars(cost)} a game`}
              >
                <RatingMark rated={point} left={left} y={y} range={ratings} />
                <MarkLabel text={text} left={left} top={y(height)} right={right} />
              </a>
            );
          })}
        </g>
      )}
    </Plot>
  );
}
