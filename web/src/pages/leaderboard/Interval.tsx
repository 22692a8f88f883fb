import type { Row } from "../../api/schema";
import { linear, type Range, ticks } from "../../charts/scale";
import { rating } from "../../format";
import { classes } from "../../ui/classes";
import { pointOf } from "./boards";
import "./leaderboard.css";

const percentOf = (range: Range) => linear(range, [0, 100]);

export function IntervalAxis({ range }: { range: Range }) {
  const at = percentOf(range);
  return (
    <div class="interval axis">
      <span class="spoken">Interval</span>
      {ticks(range, 5).map((tick) => (
        <span key={tick} aria-hidden="true" style={{ left: `${at(tick)}%` }}>
          {rating(tick)}
        </span>
      ))}
    </div>
  );
}

/** A rating and its interval, over the ladder's rungs. An open side fades out at the edge. */
export function IntervalBar({ row, range, ladder }: { row: Row; range: Range; ladder: number[] }) {
  const { elo, low, high } = row;
  const point = pointOf(row);
  const at = percentOf(range);
  const [left, right] = [low === null ? 0 : at(low), high === null ? 100 : at(high)];
  const rungs = row.connected_to_anchor ? ladder : [];
  return (
    <div class="interval" aria-hidden="true">
      {rungs
        .filter((rung) => rung > range[0] && rung < range[1])
        .map((rung) => (
          <span
            key={rung}
            class="rung"
            title={`Rung ${rating(rung)}`}
            style={{ left: `${at(rung)}%` }}
          />
        ))}
      {elo !== null && !row.anchored && (
        <span
          class={classes("span", low === null && "open-below", high === null && "open-above")}
          style={{ left: `${left}%`, width: `${right - left}%` }}
        />
      )}
      {point !== null && (
        <span class={classes("point", row.anchored && "fixed")} style={{ left: `${at(point)}%` }} />
      )}
    </div>
  );
}
