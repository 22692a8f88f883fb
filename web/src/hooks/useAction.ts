import { useState } from "preact/hooks";

export interface Action {
  run(work: () => Promise<unknown>): Promise<void>;
  isBusy: boolean;
  error?: Error;
}

/** Runs requests that change something, and keeps the reason if the last one was refused. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ isBusy: false });
  const run: Action["run"] = (work) => {
    setState({ isBusy: true });
    return work().then(
      () => setState({ isBusy: false }),
      (error: Error) => setState({ isBusy: false, error }),
    );
  };
  return { ...state, run };
}
