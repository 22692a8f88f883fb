/**
 * Over HTTP/1 a browser has six connections to a host, for all its tabs together. So tabs share a
 * few places for streams, and the other connections are left to pages and requests.
 */

import { lease } from "./leases";

const PLACES = 3;

/** Takes a place, and gives a way to give it back, or nothing if all are taken. */
export async function takePlace(): Promise<(() => void) | undefined> {
  const [page] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (/^h[23]/.test(page?.nextHopProtocol ?? "")) return () => {};
  // Only a secure page has locks.
  const take = isSecureContext ? lock : lease;
  for (let place = 0; place < PLACES; place += 1) {
    const giveBack = await take(`stream ${place}`);
    if (giveBack) return giveBack;
  }
  return undefined;
}

const lock = (name: string) =>
  new Promise<(() => void) | undefined>((answer) => {
    navigator.locks
      .request(name, { ifAvailable: true }, (held) =>
        held ? new Promise<void>((release) => answer(release)) : answer(undefined),
      )
      // A browser that blocks cookies refuses locks too.
      .catch(() => answer(() => {}));
  });
