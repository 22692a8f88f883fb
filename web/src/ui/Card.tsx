import type { ComponentChildren } from "preact";
import { classes } from "./classes";

interface Props {
  title: string;
  aside?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

export function Card({ title, aside, class: className, children }: Props) {
  return (
    <section class={classes("card", className)}>
      <div class="card-heading">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** What a card says when it has nothing to show. */
export const Nothing = ({ children }: { children: ComponentChildren }) => (
  <p class="padded muted small">{children}</p>
);
