import { useState } from "preact/hooks";
import { recall, remember } from "../shell/place";

/** State that is as it was left when the visitor comes back to the page. */
export function useRemembered<Value>(name: string, initial: Value) {
  const [value, setValue] = useState(() => recall<Value>(name) ?? initial);
  const set = (next: Value) => {
    setValue(next);
    remember(name, next);
  };
  return [value, set] as const;
}
