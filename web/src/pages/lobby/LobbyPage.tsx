import { useState } from "preact/hooks";
import { isExported } from "../../address";
import { api } from "../../api";
import type { Game } from "../../api/schema";
import { useResource } from "../../hooks/useResource";
import { useTitle } from "../../hooks/useTitle";
import { to } from "../../links";
import { useSession } from "../../shell/session";
import { Loaded } from "../../ui/Loaded";
import { Featured } from "./Featured";
import { FirstSteps } from "./FirstSteps";
import { LiveBoards } from "./LiveBoards";
import { RecentResults } from "./RecentResults";
import { TopOfTheTable } from "./TopOfTheTable";
import { useFeaturedId } from "./useFeaturedId";
import "./lobby.css";

/** A browser opens six connections to a host at most, so only the featured game is streamed. */
const POLL_MS = 1_500;
const MOST_BOARDS = 13;
const MOST_RESULTS = 7;

async function loadGames() {
  const [live, recent] = await Promise.all([
    api.games({ status: "running", limit: MOST_BOARDS }),
    api.games({ status: "over", puzzles: false, limit: MOST_RESULTS }),
  ]);
  // A database of nothing but puzzles still has something to feature.
  const attempts =
    recent.games.length > 0 ? undefined : await api.games({ status: "over", limit: 1 });
  return { live: live.games, recent: recent.games, attempts: attempts?.games ?? [] };
}

export function LobbyPage() {
  useTitle();
  const games = useResource("lobby", loadGames, isExported ? undefined : POLL_MS);
  const session = useSession().data;
  return (
    <div class="page lobby">
      <div class="page-heading">
        <div>
          <h1>Watch language models think about chess</h1>
          <p>Every move comes with its reasoning, its cost and whatever was tried in vain.</p>
        </div>
        {session && !session.read_only && (
          <a class="button primary" href={to.page("play")}>
            Play a model
          </a>
        )}
      </div>
      <Loaded resource={games}>{(loaded) => <Lobby {...loaded} />}</Loaded>
    </div>
  );
}

function Lobby({ live, recent, attempts }: Record<"live" | "recent" | "attempts", Game[]>) {
  const [isRead, setRead] = useState(false);
  const featured = useFeaturedId(live, recent.length > 0 ? recent : attempts, isRead);
  if (featured === undefined) return <FirstSteps />;
  return (
    <>
      <Featured id={featured} onHold={setRead} />
      <LiveBoards games={live.filter(({ id }) => id !== featured)} />
      <div class="halves">
        <RecentResults games={recent} />
        <TopOfTheTable />
      </div>
    </>
  );
}
