import { useResource } from "../hooks/useResource";
import { NotFoundPage } from "../pages/NotFoundPage";
import { Loaded } from "../ui/Loaded";

/** Kept, so that only the first of these pages waits for the script. */
let script: typeof import("./laterPages") | undefined;

async function load() {
  script ??= await import("./laterPages").catch(() => {
    throw new Error("this page could not be loaded");
  });
  return script;
}

export function LaterPage({ path }: { path: string }) {
  const { error } = useResource("script", load);
  // A browser does not ask twice for a script, and a new version of the site has another.
  const resource = { data: script, error, reload: () => location.reload() };
  return (
    <Loaded resource={resource}>
      {({ PAGES, RunPage }) => {
        const run = path.match(/^runs\/(\d+)$/)?.[1];
        const Chosen = PAGES.get(path) ?? NotFoundPage;
        return run ? <RunPage id={run} /> : <Chosen />;
      }}
    </Loaded>
  );
}
