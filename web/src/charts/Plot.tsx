import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { linear, type Range, ticks } from "./scale";
import "./charts.css";

const MARGIN = { top: 14, right: 20, bottom: 46, left: 52 };
const PIXELS_PER_TICK = { x: 90, y: 45 };

interface Axis {
  range: Range;
  write(value: number): string;
  ticks?: number[];
}

export interface Scales {
  x(value: number): number;
  y(value: number): number;
  width: number;
}

interface Props {
  label: string;
  x: Axis & { title: string };
  y: Axis;
  height: number;
  children: (scales: Scales) => ComponentChildren;
}

/** Axes and a grid. It is drawn at its real width, so that text stays legible on a phone. */
export function Plot({ label, x: across, y: up, height, children }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(frame.current?.clientWidth ?? 0));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);

  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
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
          <path class="axis" d={`M${MARGIN.left} ${bottom}H${right}`} />
          <text x={(MARGIN.left + right) / 2} y={height - 10} text-anchor="middle">
            {across.title}
          </text>
          {children({ x, y, width })}
        </svg>
      )}
    </div>
  );
}
