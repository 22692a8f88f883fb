import "./parts.css";

/** A bar that is filled from 0 to 1. It only illustrates, so the number must stand beside it. */
export function Meter({ fill }: { fill: number }) {
  return (
    <span class="meter">
      <span style={{ width: `${100 * Math.min(1, fill || 0)}%` }} />
    </span>
  );
}
