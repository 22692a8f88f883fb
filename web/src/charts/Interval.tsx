import { rating } from "../format";
import { classes } from "../ui/classes";
import { linear, type Range, ticks } from "./scale";
import "./interval.css";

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

interface Props {
  range: Range;
  point: number | null;
  low: number | null;
  high: number | null;
  /** It is an anchor's, and has no interval. */
  isFixed?: boolean;
  /** Of the ladder, to draw behind it. */
  rungs?: number[];
}

/** A figure and its interval. An open side fades out at the edge. */
export function IntervalBar({ range, point, low, high, isFixed, rungs = [] }: Props) {
  const at = percentOf(range);
  const [left, right] = [low === null ? 0 : at(low), high === null ? 100 : at(high)];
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
      {(low !== null || high !== null) && !isFixed && (
        <span
          class={classes("span", low === null && "open-below", high === null && "open-above")}
          style={{ left: `${left}%`, width: `${right - left}%` }}
        />
      )}
      {point !== null && (
        <span class={classes("point", isFixed && "fixed")} style={{ left: `${at(point)}%` }} />
      )}
    </div>
  );
}
