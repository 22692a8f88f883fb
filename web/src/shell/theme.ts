import { storage } from "./storage";

const STORAGE_KEY = "plyground-theme";
const page = document.documentElement.dataset;

export function restoreTheme() {
  const chosen = storage()?.getItem(STORAGE_KEY);
  if (chosen) page.theme = chosen;
}

/** Toggling back to the system's theme forgets the choice, so the site follows the system again. */
export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (page.theme ?? system) === "dark" ? "light" : "dark";
  if (next === system) {
    delete page.theme;
    storage()?.removeItem(STORAGE_KEY);
  } else {
    page.theme = next;
    storage()?.setItem(STORAGE_KEY, next);
  }
}
