import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import "./parts.css";

interface Props {
  summary: ComponentChildren;
  children: ComponentChildren;
}

/** Its content exists only while it is open, so whatever that loads is loaded on demand. */
export function Disclosure({ summary, children }: Props) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="disclosure" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && <div class="stack tight">{children}</div>}
    </details>
  );
}

/** Text exactly as it was written, in a box that scrolls if it is long. */
export const Verbatim = ({ text }: { text: string }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
  <pre class="verbatim" tabIndex={0}>
    {text}
  </pre>
);
