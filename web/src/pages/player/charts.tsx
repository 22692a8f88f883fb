import type { RatingThen } from "../../api/schema";
import { Plot } from "../../charts/Plot";
import { extent, polyline } from "../../charts/scale";
import { count, rating, whole } from "../../format";
import { Nothing } from "../../ui/Card";
import { pointOf } from "../leaderboard/boards";

const HEIGHT = 250;
const FEWEST_MOVES_SHOWN = 20;

export function RatingHistory({ ratings }: { ratings: RatingThen[] }) {
  const history = ratings.filter((then) => pointOf(then) !== null);
  if (history.length < 2) {
    return <Nothing>A curve begins once its games are neither all won nor all lost.</Nothing>;
  }
  // The first intervals are so wide that they would flatten the curve, so they are cut off.
  const last = history.at(-1);
  const range = extent(
    [...history.map(({ elo }) => elo), last?.low ?? null, last?.high ?? null],
    100,
  );
  const held = (value: number) => Math.max(range[0], Math.min(range[1], value));
  return (
    <Plot
      label="Its rating after each game, with the 95% interval"
      height={HEIGHT}
      x={{
        title: "Games played",
        range: extent(
          history.map(({ games }) => games),
          0,
        ),
        write: whole,
      }}
      y={{ range, write: rating }}
    >
      {({ x, y }) => {
        const edge = (points: RatingThen[], value: (point: RatingThen) => number) =>
          polyline(points.map((point) => [x(point.games), y(held(value(point)))]));
        const upper = edge(history, ({ high }) => high ?? Infinity);
        const lower = edge(history.toReversed(), ({ low }) => low ?? -Infinity);
        return (
          <>
            <polygon class="band" points={`${upper} ${lower}`} />
            <polyline class="line" points={edge(history, ({ elo }) => elo)} />
            {history.map(({ games, elo, at }) => (
              <circle key={games} class="mark" cx={x(games)} cy={y(elo)} r={3}>
                <title>
                  {`${rating(elo)} after ${count(games, "game")}${at ? `, on ${at.slice(0, 10)}` : ""}`}
                </title>
              </circle>
            ))}
          </>
        );
      }}
    </Plot>
  );
}

export function InvalidByMove({ counts }: { counts: number[] }) {
  return (
    <Plot
      label="How many invalid moves it tried at each move number"
      height={HEIGHT}
      x={{
        title: "Move number",
        range: [0.3, Math.max(counts.length, FEWEST_MOVES_SHOWN) + 0.7],
        write: whole,
      }}
      y={{ range: [0, Math.max(...counts)], write: whole }}
    >
      {({ x, y }) =>
        counts.map((tries, at) => (
          <rect
            key={at}
            class="mark"
            x={x(at + 0.6)}
            y={y(tries)}
            width={x(0.8) - x(0)}
            height={y(0) - y(tries)}
            rx={2}
          >
            <title>{`${tries} at move ${at + 1}`}</title>
          </rect>
        ))
      }
    </Plot>
  );
}
