import { useEffect, useState } from "preact/hooks";

export interface Resource<Data> {
  data?: Data;
  error?: Error;
  reload(): void;
}

/**
 * What `load` gives, loaded anew when `key` changes. With `refreshMs` it is kept up to date while
 * the page is visible, and a refresh that fails leaves the last data in place.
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
    const schedule = () => {
      if (refreshMs)
        timer = setTimeout(() => (document.hidden ? schedule() : refresh()), refreshMs);
    };
    const refresh = async () => {
      const outcome = await load().then(
        (data) => ({ data }),
        (error: Error) => ({ error }),
      );
      if (!isWanted) return;
      setState((old) => ({ key, data: old.key === key ? old.data : undefined, ...outcome }));
      schedule();
    };
    refresh();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key, attempt, refreshMs]);

  return { ...(state.key === key && state), reload: () => setAttempt((count) => count + 1) };
}
