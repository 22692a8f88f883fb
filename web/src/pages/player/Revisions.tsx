import type { Player } from "../../api/schema";
import { Plot } from "../../charts/Plot";
import { heightOf, RatingMark } from "../../charts/RatingMark";
import { extent, polyline } from "../../charts/scale";
import { rating } from "../../format";
import { to } from "../../links";
import { Card } from "../../ui/Card";
import { pointOf, ratingText } from "../leaderboard/boards";

const LONGEST_TICK = 13;

/** Revisions differ at their ends. */
const shortened = (name: string) =>
  name.length > LONGEST_TICK ? `…${name.slice(1 - LONGEST_TICK)}` : name;

/** The ratings of one model's revisions, in their order. */
export function Revisions({ player, ladder }: { player: Player; ladder: number[] }) {
  const { board, era, row: own } = player;
  // Ratings of different groups do not compare.
  const rows = player.revisions.filter((row) => row.group === own.group && heightOf(row) !== null);
  if (rows.length < 2) return null;
  const range = extent(
    rows.flatMap(({ low, high }) => [low, high]),
    100,
  );
  return (
    <Card
      title="Its revisions"
      aside={<span class="muted">With 95% intervals. A triangle is only a bound</span>}
    >
      <Plot
        label="The rating of each revision"
        height={280}
        x={{
          title: "Revision",
          range: [-0.5, rows.length - 0.5],
          write: (at) => shortened(rows[at]?.revision ?? ""),
        }}
        y={{ range, write: rating }}
        rungs={own.connected_to_anchor ? ladder : []}
      >
        {({ x, y }) => (
          <>
            <polyline
              class="line"
              points={polyline(
                rows.flatMap((row, at): [number, number][] => {
                  const point = pointOf(row);
                  return point === null ? [] : [[x(at), y(point)]];
                }),
              )}
            />
            {rows.map((row, at) => {
              const { contestant, revision, provisional } = row;
              const text = `${revision}: ${ratingText(row, provisional)}`;
              return (
                <a key={contestant} href={to.player({ board, era, contestant })} aria-label={text}>
                  <title>{text}</title>
                  <RatingMark rated={row} left={x(at)} y={y} range={range} />
                  {contestant === own.contestant && (
                    <text x={x(at)} y={y(heightOf(row) ?? 0) - 14} text-anchor="middle">
                      {ratingText(row, provisional)}
                    </text>
                  )}
                </a>
              );
            })}
          </>
        )}
      </Plot>
    </Card>
  );
}
