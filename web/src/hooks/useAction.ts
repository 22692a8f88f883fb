import { useEffect, useState } from "preact/hooks";
import { Unreachable } from "../api/http";

export interface Action {
  run(work: () => Promise<unknown>): Promise<void>;
  isBusy: boolean;
  error?: Error;
}

/**
 * Runs requests that change something, and keeps the reason if the last one was refused. `news` is
 * the latest that the page has had from the server: more of it shows that it can be reached again.
 */
export function useAction(news?: unknown): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ isBusy: false });
  useEffect(() => {
    if (news) setState((old) => (old.error instanceof Unreachable ? { isBusy: false } : old));
  }, [news]);

  const run: Action["run"] = (work) => {
    setState({ isBusy: true });
    return work().then(
      () => setState({ isBusy: false }),
      (error: Error) => setState({ isBusy: false, error }),
    );
  };
  return { ...state, run };
}
