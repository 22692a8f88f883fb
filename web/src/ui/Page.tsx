import type { ComponentChildren } from "preact";
import { useTitle } from "../hooks/useTitle";
import { classes } from "./classes";

interface Props {
  title: string;
  lead?: ComponentChildren;
  tools?: ComponentChildren;
  isNarrow?: boolean;
  children: ComponentChildren;
}

export function Page({ title, lead, tools, isNarrow, children }: Props) {
  useTitle(title);
  return (
    <div class={classes("page", isNarrow && "narrow")}>
      <div class="page-heading">
        <div>
          <h1>{title}</h1>
          {lead && <p>{lead}</p>}
        </div>
        {tools && <div class="row">{tools}</div>}
      </div>
      {children}
    </div>
  );
}
