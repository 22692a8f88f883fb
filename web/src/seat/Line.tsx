import { useId, useRef } from "preact/hooks";
import type { Action } from "../hooks/useAction";

const LONGEST_MESSAGE = 280;

interface Props {
  label: string;
  hint: string;
  verb: string;
  /** Why nothing can be sent just now. */
  obstacle?: string;
  action: Action;
  send(text: string): Promise<unknown>;
}

/** A line to type and send. It is emptied at once, and what is refused comes back to be mended. */
export function Line({ label, hint, verb, obstacle, action, send }: Props) {
  const field = useRef<HTMLInputElement>(null);
  const requests = useRef(0);
  const id = useId();

  function onSubmit(event: Event) {
    event.preventDefault();
    const input = field.current;
    const text = input?.value.trim();
    if (!input || !text) return;
    input.value = "";
    const putBack = (error: Error) => {
      input.value ||= text;
      throw error;
    };
    action.run(() => send(text).catch(putBack), `${id} ${++requests.current}`);
  }

  return (
    <form class="seat-line" onSubmit={onSubmit}>
      <input
        ref={field}
        type="text"
        aria-label={label}
        aria-describedby={id}
        placeholder={hint}
        maxLength={LONGEST_MESSAGE}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        onInput={action.dismiss}
      />
      <button type="submit" class="button" disabled={!!obstacle}>
        {verb}
      </button>
      <p id={id} class="muted small" role="status">
        {obstacle}
      </p>
    </form>
  );
}
