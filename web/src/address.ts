/** Where the site lives. It is read once, before any navigation can change what `<base>` means. */
export const root = new URL(document.baseURI);

/** Whether this is a copy on a static host, with files in place of the API. */
export const isExported = document.querySelector('meta[name="plyground-static"]') !== null;

export type Query = Record<string, string | number | boolean | null | undefined>;

/** The absolute path of something under the root. Empty parameters are left out. */
export function address(path: string, query: Query = {}): string {
  const url = new URL(path, root);
  for (const [name, value] of Object.entries(query)) {
    if (value != null && value !== "") url.searchParams.set(name, String(value));
  }
  return url.pathname + url.search;
}
