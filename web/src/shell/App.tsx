import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { api } from "../api";
import { useResource } from "../hooks/useResource";
import { AccountPage } from "../pages/account/AccountPage";
import { AdminPage } from "../pages/admin/AdminPage";
import { GamePage } from "../pages/game/GamePage";
import { GamesPage } from "../pages/games/GamesPage";
import { LeaderboardPage } from "../pages/leaderboard/LeaderboardPage";
import { LobbyPage } from "../pages/lobby/LobbyPage";
import { MethodologyPage } from "../pages/methodology/MethodologyPage";
import { ModelsPage } from "../pages/models/ModelsPage";
import { NotFoundPage } from "../pages/NotFoundPage";
import { PlayPage } from "../pages/play/PlayPage";
import { PlayerPage } from "../pages/player/PlayerPage";
import { RunPage } from "../pages/runs/RunPage";
import { RunsPage } from "../pages/runs/RunsPage";
import { Failure } from "../ui/Loaded";
import { Footer } from "./Footer";
import { Header } from "./Header";
import { useRoute } from "./router";
import { SessionContext } from "./session";
import "./shell.css";

const PAGES = new Map([
  ["", LobbyPage],
  ["games", GamesPage],
  ["leaderboard", LeaderboardPage],
  ["player", PlayerPage],
  ["runs", RunsPage],
  ["models", ModelsPage],
  ["methodology", MethodologyPage],
  ["play", PlayPage],
  ["account", AccountPage],
  ["admin", AdminPage],
]);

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

  const [, kind, id] = path.match(/^(games|runs)\/(\d+)$/) ?? [];
  if (id) return kind === "games" ? <GamePage id={id} /> : <RunPage id={id} />;
  const Chosen = PAGES.get(path) ?? NotFoundPage;
  return <Chosen />;
}
