import { useLayoutEffect, useState } from "preact/hooks";
import { root } from "../address";
import { keepPlaces, leavePlace } from "./place";

interface Route {
  /** Under the root, with no slash at either end. */
  path: string;
  query: URLSearchParams;
}

const pathOf = (url: { pathname: string }) =>
  url.pathname.slice(root.pathname.length).replace(/\/?(index\.html)?$/, "");

const currentRoute = (): Route => ({
  path: pathOf(location),
  query: new URLSearchParams(location.search),
});

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("popstate", update);
    return () => removeEventListener("popstate", update);
  }, []);
  return route;
}

export function navigate(href: string) {
  leavePlace();
  history.pushState(null, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
  scrollTo(0, 0);
}

/** Takes the place of this page in the history, so that going back does not come here again. */
export function redirect(href: string) {
  history.replaceState(null, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Makes a plain click on a link to one of our pages change the page without loading it. */
export function followLinksInPlace() {
  keepPlaces();
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const isModified = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
    if (!link || isModified || event.defaultPrevented) return;
    const url = new URL(link.getAttribute("href") ?? "", root);
    if (url.href.startsWith(root.href) && !/^(api|auth)\//.test(pathOf(url))) {
      event.preventDefault();
      navigate(url.href);
    }
  });
}

export const numberIn = (query: URLSearchParams, name: string) =>
  /^\d+$/.test(query.get(name) ?? "") ? Number(query.get(name)) : undefined;
