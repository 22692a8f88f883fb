import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

const TYPING_PAUSE_MS = 350;

interface Props {
  value: string;
  /** `isMore` says that it goes on from the last report. */
  onSettle(text: string, isMore: boolean): void;
}

/** It reports its text once the typing pauses. */
export function PlayerField({ value, onSettle }: Props) {
  const [text, setText] = useState(value);
  const typing = useRef({ reported: value, isMore: false, onSettle }).current;
  typing.onSettle = onSettle;

  // What it reported itself must not come back over the letters typed since.
  useLayoutEffect(() => {
    if (value === typing.reported) return;
    Object.assign(typing, { reported: value, isMore: false });
    setText(value);
  }, [value]);

  useEffect(() => {
    const timer = setTimeout(() => {
      const { reported, isMore } = typing;
      if (text.trim() === reported.trim()) return;
      Object.assign(typing, { reported: text.trim(), isMore: true });
      typing.onSettle(text.trim(), isMore);
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);

  return (
    <label class="field">
      <span>Player</span>
      <input
        type="search"
        placeholder="Part of a name"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onFocus={() => Object.assign(typing, { isMore: false })}
      />
    </label>
  );
}
