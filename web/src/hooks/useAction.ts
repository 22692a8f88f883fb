import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Unreachable } from "../api/http";

export interface Action {
  /** Does nothing while a request of the same `name` is under way. */
  run(work: () => Promise<unknown>, name?: string): Promise<void>;
  isBusy: boolean;
  error?: Error;
  dismiss(): void;
}

/**
 * Runs requests that change something, and keeps the reason if the last one was refused. `news` is
 * the latest that the page has had from the server: more of it shows that it can be reached again.
 * A refusal holds only for the `situation` in which it came.
 */
export function useAction(news?: unknown, situation?: string): Action {
  const underWay = useRef(new Set<string>()).current;
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  const dismiss = () => setError(undefined);

  useLayoutEffect(dismiss, [situation]);
  useEffect(() => {
    if (news) setError((old) => (old instanceof Unreachable ? undefined : old));
  }, [news]);

  const run: Action["run"] = async (work, name = "") => {
    if (underWay.has(name)) return;
    underWay.add(name);
    setBusy(true);
    dismiss();
    await work().catch(setError);
    underWay.delete(name);
    setBusy(underWay.size > 0);
  };
  return { run, isBusy, error, dismiss };
}
