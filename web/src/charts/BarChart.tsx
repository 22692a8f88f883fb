import { useRef } from "preact/hooks";
import { useWidth } from "../hooks/useWidth";
import { SaveButton } from "./SaveButton";
import "./charts.css";

const ROW = 40;
const MARGIN = { top: 12, side: 16, bottom: 30 };

interface Props {
  label: string;
  bars: { name: string; value: number | null }[];
  write(value: number | null): string;
  /** The value of a full bar. By default, the greatest. */
  full?: number;
}

/** Named bars, as a picture that can be saved. */
export function BarChart({ label, bars, write, full }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const width = useWidth(frame);
  const height = MARGIN.top + ROW * bars.length + MARGIN.bottom;
  const room = Math.max(0, width - 2 * MARGIN.side);
  const most = full ?? Math.max(1, ...bars.map(({ value }) => value ?? 0));
  return (
    <div ref={frame} class="plot" style={{ height: `${height}px` }}>
      <svg width={width} height={height} aria-label={label}>
        {bars.map(({ name, value }, at) => (
          <g
            key={name}
            class="bar"
            transform={`translate(${MARGIN.side} ${MARGIN.top + at * ROW})`}
          >
            <text y={15}>{name}</text>
            <text x={room} y={15} text-anchor="end">
              {write(value)}
            </text>
            <rect class="track" y={22} width={room} height={8} rx={4} />
            <rect class="mark" y={22} width={(room * (value ?? 0)) / most} height={8} rx={4} />
          </g>
        ))}
      </svg>
      <SaveButton label={label} chart={() => frame.current?.querySelector("svg") ?? null} />
    </div>
  );
}
