import { Breakable } from "../ui/Breakable";
import { Meter } from "../ui/Meter";
import "./charts.css";

interface Props {
  bars: { name: string; value: number | null }[];
  write(value: number | null): string;
  /** The value of a full bar. By default, the greatest. */
  full?: number;
}

export function Bars({ bars, write, full }: Props) {
  const most = full ?? Math.max(...bars.map(({ value }) => value ?? 0));
  return (
    <ul class="bars padded">
      {bars.map(({ name, value }) => (
        <li key={name}>
          <span>
            <Breakable name={name} />
          </span>
          <Meter fill={(value ?? 0) / most} />
          <strong>{write(value)}</strong>
        </li>
      ))}
    </ul>
  );
}
