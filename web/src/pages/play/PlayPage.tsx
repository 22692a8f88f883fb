import { useEffect } from "preact/hooks";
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
import { SignInFailure } from "./SignInFailure";

const MOST_UNFINISHED = 10;

export function PlayPage() {
  const session = useSession();
  // It holds what is left of the quota, and games may have been played since it was read.
  useEffect(session.reload, []);
  const isReadOnly = session.data?.read_only && !isExported;
  return (
    <Page
      title="Play"
      lead="Take on a model, a bot or Stockfish. What a model thinks stays sealed until the game ends."
      isNarrow
    >
      <SignInFailure />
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
      <Unfinished />
      <Loaded resource={opponents}>{(offer) => <NewGameForm offer={offer} user={user} />}</Loaded>
    </>
  );
}

/** The way back to a game whose tab was closed. */
function Unfinished() {
  const { data } = useResource("own games", () =>
    api.games({ mine: true, status: "unfinished", limit: MOST_UNFINISHED }),
  );
  return data?.games.length ? (
    <Card title="Your unfinished games">
      <GameList games={data.games} />
    </Card>
  ) : null;
}
