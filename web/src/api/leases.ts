/** A lock that tabs share through their storage, for a page that has no Web Locks. */

import { storage } from "../shell/storage";

const RENEWAL_MS = 2_000;
/** A tab that crashes gives nothing back, so a lease runs out. */
const TERM_MS = 3 * RENEWAL_MS;

/** Takes a lease, and gives a way to give it back, or nothing if another tab has it. */
export function lease(name: string): (() => void) | undefined {
  const shared = storage();
  const renewedAt = Number(shared?.getItem(name));
  if (Math.abs(Date.now() - renewedAt) < TERM_MS) return undefined;

  const renew = () => shared?.setItem(name, String(Date.now()));
  renew();
  const timer = setInterval(renew, RENEWAL_MS);
  return () => {
    clearInterval(timer);
    shared?.removeItem(name);
  };
}
