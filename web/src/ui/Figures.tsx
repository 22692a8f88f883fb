import type { ComponentChildren } from "preact";
import "./parts.css";

interface Figure {
  name: string;
  value: ComponentChildren;
  note?: ComponentChildren;
  href?: string;
}

/** A row of headline numbers. */
export function Figures({ figures }: { figures: Figure[] }) {
  return (
    <dl class="figures">
      {figures.map(({ name, value, note, href }) => (
        <div key={name} class="card">
          <dt>{name}</dt>
          <dd class="figure">{href ? <a href={href}>{value}</a> : value}</dd>
          {note && <dd>{note}</dd>}
        </div>
      ))}
    </dl>
  );
}
