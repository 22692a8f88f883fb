import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "./Dialog";

interface Props {
  label: string;
  question: string;
  onConfirm(): void;
  /** What will follow. */
  children: ComponentChildren;
}

/** A button for something that cannot be taken back. */
export function ConfirmButton({ label, question, onConfirm, children }: Props) {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <button type="button" class="button danger" onClick={() => setAsking(true)}>
        {label}
      </button>
      {isAsking && (
        <Dialog title={question} onClose={() => setAsking(false)}>
          <p>{children}</p>
          <form method="dialog" class="row">
            <button type="submit" class="button danger" onClick={onConfirm}>
              {label}
            </button>
            <button type="submit" class="button">
              Not now
            </button>
          </form>
        </Dialog>
      )}
    </>
  );
}
