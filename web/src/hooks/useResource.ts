import { useEffect, useState } from "preact/hooks";
import { Unreachable } from "../api/http";

const RETRY_MS = 5_000;

export interface Resource<Data> {
  data?: Data;
  error?: Error;
  reload(): void;
}

/**
 * What `load` gives, loaded anew when `key` changes. With `refreshMs` it is kept up to date while
 * the page is visible, and a refresh that fails leaves the last data in place. A server that
 * cannot be reached is tried again in any case.
 */
export function useResource<Data>(
  key: string,
  load: () => Promise<Data>,
  refreshMs?: number,
): Resource<Data> {
  const [state, setState] = useState<{ key: string; data?: Data; error?: Error }>({ key });
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    const schedule = (ms?: number) => {
      if (ms) timer = setTimeout(() => (document.hidden ? schedule(ms) : refresh()), ms);
    };
    const refresh = async () => {
      const outcome = await load().then(
        (data) => ({ data }),
        (error: Error) => ({ error }),
      );
      if (!isWanted) return;
      setState((old) => ({ key, data: old.key === key ? old.data : undefined, ...outcome }));
      const isAway = "error" in outcome && outcome.error instanceof Unreachable;
      schedule(refreshMs ?? (isAway ? RETRY_MS : undefined));
    };
    refresh();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key, attempt, refreshMs]);

  return { ...(state.key === key && state), reload: () => setAttempt((count) => count + 1) };
}
