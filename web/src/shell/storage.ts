/** A browser that blocks cookies throws at the mere mention of it. */
export function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}
