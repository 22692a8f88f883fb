import type { Board, Row } from "../../api/schema";
import { Plot } from "../../charts/Plot";
import { extent, polyline, type Range } from "../../charts/scale";
import { dollars, rating } from "../../format";
import { to } from "../../links";
import { Card } from "../../ui/Card";
import { pointOf } from "./boards";

const MOST_NAMED = 8;
/** In powers of ten: how far left of the cheapest price the free players stand. */
const FREE_GAP = 0.7;

type Point = Row & { elo: number; cost: number };

export function CostChart({ board }: { board: Board }) {
  // Ratings of different groups do not compare, so only the first is drawn.
  const points = board.rows
    .flatMap((row) => {
      const [elo, cost] = [pointOf(row), row.cost_per_game_usd];
      return elo !== null && cost !== null && row.group === 1 ? { ...row, elo, cost } : [];
    })
    .sort((a, b) => a.cost - b.cost || b.elo - a.elo);
  if (!points.some(({ cost }) => cost > 0)) return null;
  return (
    <Card
      title="Rating against cost"
      aside={<span class="muted">On the line, nothing cheaper is stronger</span>}
    >
      <Scatter board={board} points={points} />
    </Card>
  );
}

/** `points` are in order of cost, which is drawn on a logarithmic scale. */
function Scatter({ board, points }: { board: Board; points: Point[] }) {
  const frontier = points.filter(({ elo }, at) =>
    points.slice(0, at).every((cheaper) => cheaper.elo < elo),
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
    points.flatMap(({ low, elo, high }) => [low, elo, high]),
    40,
  );

  return (
    <Plot
      label="Each player’s rating against its cost for a game"
      height={340}
      x={{
        title: "Cost of a game",
        range: [(hasFree ? free : lowest) - 0.15, highest + 0.1],
        ticks: hasFree ? [free, ...decades] : decades,
        write: (power) => (power === free ? "Free" : dollars(10 ** power)),
      }}
      y={{ range: ratings, write: rating }}
    >
      {({ x, y, width }) => (
        <g class={points.length > MOST_NAMED ? "crowded" : undefined}>
          <polyline
            class="line"
            points={polyline(frontier.map((point) => [x(place(point)), y(point.elo)]))}
          />
          {points.map((point) => {
            const { contestant, name, elo, low, high, cost } = point;
            const left = x(place(point));
            const isNearTheEdge = left > 0.6 * width;
            return (
              <a
                key={contestant}
                class={frontier.includes(point) ? undefined : "beaten"}
                href={to.player({ board: board.name, era: board.era, contestant })}
                aria-label={`${name}: ${rating(elo)} at ${dollars(cost)} a game`}
              >
                <path
                  class="whisker"
                  d={`M${left} ${y(low ?? ratings[0])}V${y(high ?? ratings[1])}`}
                />
                <circle class="mark" cx={left} cy={y(elo)} r={5} />
                <text
                  x={left + (isNearTheEdge ? -9 : 9)}
                  y={y(elo) + (isNearTheEdge ? -7 : 15)}
                  text-anchor={isNearTheEdge ? "end" : "start"}
                >
                  {name}
                </text>
              </a>
            );
          })}
        </g>
      )}
    </Plot>
  );
}
