import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { api } from "../api";
import { useResource } from "../hooks/useResource";
import { GamePage } from "../pages/game/GamePage";
import { LobbyPage } from "../pages/lobby/LobbyPage";
import { Failure } from "../ui/Loaded";
import { Footer } from "./Footer";
import { Header } from "./Header";
import { LaterPage } from "./LaterPage";
import { useRoute } from "./router";
import { SessionContext } from "./session";
import "./shell.css";

export function App() {
  const { path } = useRoute();
  const session = useResource("session", api.session);
  const main = useRef<HTMLElement>(null);
  const focusMain = () => main.current?.focus({ preventScroll: true });

  // No page is loaded on a click, so nothing else would take a screen reader to the new one.
  const shownPath = useRef(path);
  useEffect(() => {
    if (shownPath.current !== path) focusMain();
    shownPath.current = path;
  }, [path]);

  return (
    <SessionContext.Provider value={session}>
      <div class="site">
        <button type="button" class="button skip" onClick={focusMain}>
          Skip to the content
        </button>
        <Header path={path} />
        <main ref={main} tabIndex={-1}>
          <Page key={path} path={path} />
        </main>
        <Footer />
      </div>
    </SessionContext.Provider>
  );
}

function Page({ path }: { path: string }) {
  const [error, retry] = useErrorBoundary();
  if (error) return <Failure error={error} retry={retry} />;

  const game = path.match(/^games\/(\d+)$/)?.[1];
  if (game) return <GamePage id={game} />;
  return path === "" ? <LobbyPage /> : <LaterPage path={path} />;
}
