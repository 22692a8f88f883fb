import { rating } from "../format";
import { classes } from "../ui/classes";
import { linear, type Range, spaced, ticks, within } from "./scale";
import "./interval.css";

const percentOf = (range: Range) => linear(range, [0, 100]);

/** In hundredths of the axis: labels that are nearer would touch. */
const LABEL_GAP = 21;

/** It names the `rungs` that it crosses, or without two of those, round numbers. */
export function IntervalAxis({ range, rungs = [] }: { range: Range; rungs?: number[] }) {
  const at = percentOf(range);
  const named = spaced(within(range, rungs), at, LABEL_GAP);
  return (
    <div class="interval axis">
      <span class="spoken">Interval</span>
      {(named.length > 1 ? named : ticks(range, 5)).map((tick) => (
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
      {within(range, rungs).map((rung) => (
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
