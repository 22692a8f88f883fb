import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { rating } from "../format";
import { useWidth } from "../hooks/useWidth";
import { SaveButton } from "./SaveButton";
import { linear, type Range, spaced, ticks, within } from "./scale";
import "./charts.css";

const MARGIN = { top: 14, right: 20, bottom: 46, left: 52 };
const PIXELS_PER_TICK = { x: 90, y: 45 };
const RUNG_LABEL = { width: 52, gap: 32 };

interface Axis {
  range: Range;
  write(value: number): string;
  ticks?: number[];
}

export interface Scales {
  x(value: number): number;
  y(value: number): number;
  /** Where the grid ends. */
  right: number;
}

interface Props {
  label: string;
  x: Axis & { title: string };
  y: Axis;
  height: number;
  /** Ratings of the ladder, to draw across it. */
  rungs?: number[];
  children: (scales: Scales) => ComponentChildren;
}

/** Axes and a grid. It is drawn at its real width, so that text stays legible on a phone. */
export function Plot({ label, x: across, y: up, height, rungs = [], children }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const width = useWidth(frame);

  const crossing = within(up.range, rungs);
  const right = width - MARGIN.right - (crossing.length > 0 ? RUNG_LABEL.width : 0);
  const bottom = height - MARGIN.bottom;
  const x = linear(across.range, [MARGIN.left, right]);
  const y = linear(up.range, [bottom, MARGIN.top]);
  return (
    <div ref={frame} class="plot" style={{ height: `${height}px` }}>
      {width > 0 && (
        <svg width={width} height={height} aria-label={label}>
          {ticks(up.range, height / PIXELS_PER_TICK.y).map((tick) => (
            <g key={tick}>
              <path class="grid" d={`M${MARGIN.left} ${y(tick)}H${right}`} />
              <text x={MARGIN.left - 8} y={y(tick) + 4} text-anchor="end">
                {up.write(tick)}
              </text>
            </g>
          ))}
          {(across.ticks ?? ticks(across.range, width / PIXELS_PER_TICK.x)).map((tick) => (
            <text key={tick} x={x(tick)} y={bottom + 17} text-anchor="middle">
              {across.write(tick)}
            </text>
          ))}
          {spaced(crossing, y, RUNG_LABEL.gap).map((rung) => (
            <g key={rung} class="landmark-line">
              <path d={`M${MARGIN.left} ${y(rung)}H${right}`} />
              <text x={right + 4} y={y(rung) + 4}>
                rung {rating(rung)}
              </text>
            </g>
          ))}
          <path class="axis" d={`M${MARGIN.left} ${bottom}H${right}`} />
          <text x={(MARGIN.left + right) / 2} y={height - 10} text-anchor="middle">
            {across.title}
          </text>
          {children({ x, y, right })}
        </svg>
      )}
      <SaveButton label={label} chart={() => frame.current?.querySelector("svg") ?? null} />
    </div>
  );
}
