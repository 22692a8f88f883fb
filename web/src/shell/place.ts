/** What Back returns to: how far a page was scrolled, and what was chosen on it. */

const LOADING_MS = 5_000;
const GESTURES = ["wheel", "touchstart", "pointerdown", "keydown"];

let stopReturning: (() => void) | undefined;

export const recall = <Value>(name: string): Value | undefined => history.state?.[name];

/** Keeps a value in this page's entry of the history. */
export const remember = (name: string, value: unknown) =>
  history.replaceState({ ...history.state, [name]: value }, "");

export function leavePlace() {
  stopReturning?.();
  remember("scroll", scrollY);
}

export function keepPlaces() {
  addEventListener("scrollend", () => stopReturning ?? remember("scroll", scrollY));
  addEventListener("popstate", (event) => event.isTrusted && returnToPlace());
  returnToPlace();
}

/** A page is short until its data comes, so this scrolls as it grows, unless the reader does. */
function returnToPlace() {
  stopReturning?.();
  const top = recall<number>("scroll");
  if (!top) return;
  const growth = new ResizeObserver(() => scrollTo(0, top));
  const stop = () => {
    growth.disconnect();
    clearTimeout(timer);
    for (const gesture of GESTURES) removeEventListener(gesture, stop);
    stopReturning = undefined;
  };
  const timer = setTimeout(stop, LOADING_MS);
  for (const gesture of GESTURES) addEventListener(gesture, stop, { passive: true });
  growth.observe(document.body);
  stopReturning = stop;
}
