import type { ComponentChildren } from "preact";
import "./states.css";

export function Empty({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="card empty">
      <h2>{title}</h2>
      {children}
    </section>
  );
}
