import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { classes } from "./classes";
import { IconButton } from "./Icon";
import "./parts.css";

interface Props {
  title: string;
  isWide?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

export function Dialog({ title, isWide, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class={classes("card dialog", isWide && "wide")}
      aria-labelledby={titleId}
      onClose={onClose}
    >
      <div class="card-heading">
        <h2 id={titleId}>{title}</h2>
        <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
      </div>
      <div class="padded stack">{children}</div>
    </dialog>
  );
}
