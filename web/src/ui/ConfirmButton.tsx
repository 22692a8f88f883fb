import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "./Dialog";
import { firstClick } from "./firstClick";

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
      <button type="button" class="button danger" onClick={firstClick(() => setAsking(true))}>
        {label}
      </button>
      {isAsking && (
        <Dialog title={question} onClose={() => setAsking(false)}>
          <p>{children}</p>
          <form method="dialog" class="row">
            <button type="submit" class="button danger" onClick={firstClick(onConfirm)}>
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
