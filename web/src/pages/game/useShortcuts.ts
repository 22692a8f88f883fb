import { useLayoutEffect } from "preact/hooks";

const TAKES_KEYS = "input, select, textarea, dialog, [role=dialog], pre";

/** Keys that work anywhere on the page, but for where they already mean something. */
export function useShortcuts(actions: Record<string, () => void>) {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const action = actions[event.key];
      const isTaken = event.target instanceof Element && event.target.closest(TAKES_KEYS);
      const isModified = event.altKey || event.ctrlKey || event.metaKey;
      if (!action || isTaken || isModified || event.defaultPrevented) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });
}
