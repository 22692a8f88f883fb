import { isExported } from "../../address";
import { api } from "../../api";
import { play } from "../../api/members";
import type { Account } from "../../api/schema";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { SignedIn } from "../../shell/SignedIn";
import { useSession } from "../../shell/session";
import { Card } from "../../ui/Card";
import { Empty } from "../../ui/Empty";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { GameList } from "../games/GameList";
import { NewGameForm } from "./NewGameForm";

const MOST_UNFINISHED = 10;

export function PlayPage() {
  const isReadOnly = useSession().data?.read_only && !isExported;
  return (
    <Page
      title="Play"
      lead="Take on a model, a bot or Stockfish. What a model thinks stays sealed until the game ends."
      isNarrow
    >
      {isReadOnly ? (
        <Empty title="This site is read-only">
          <p>Nobody can start a game here, but every game can be watched.</p>
          <a class="button" href={to.lobby}>
            Watch
          </a>
        </Empty>
      ) : (
        <SignedIn>{(user) => <Challenge user={user} />}</SignedIn>
      )}
    </Page>
  );
}

function Challenge({ user }: { user: Account }) {
  const opponents = useResource("opponents", play.opponents);
  if (user.is_banned) {
    return <Empty title="This account is banned">It can watch games, but not play them.</Empty>;
  }
  return (
    <>
      <Unfinished name={user.name} />
      <Loaded resource={opponents}>
        {(offer) => <NewGameForm offer={offer} isAdmin={user.is_admin} />}
      </Loaded>
    </>
  );
}

/** The way back to a game whose tab was closed. */
function Unfinished({ name }: { name: string }) {
  const { data } = useResource("own games", async () => {
    const { games } = await api.games({
      contestant: "human",
      player: name,
      status: "unfinished",
      limit: MOST_UNFINISHED,
    });
    // Two people can share a name, and only a game's details say whose it is.
    const details = await Promise.all(games.map(({ id }) => api.game(id)));
    return details.filter((game) => game.is_yours);
  });
  return data?.length ? (
    <Card title="Your unfinished games">
      <GameList games={data} />
    </Card>
  ) : null;
}
