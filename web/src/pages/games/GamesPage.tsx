import { isExported } from "../../address";
import { api } from "../../api";
import type { GameFilter } from "../../api/types";
import { count } from "../../format";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { useRoute } from "../../shell/router";
import { Empty } from "../../ui/Empty";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { Filters } from "./Filters";
import { GameList } from "./GameList";
import { Scope } from "./Scope";

const REFRESH_MS = 5_000;
const NUMBERS = ["era", "limit"];
const FLAGS = ["mine", "puzzles"];

export function GamesPage() {
  const { query } = useRoute();
  const filter = filterIn(query);
  const page = useResource(
    `${query}`,
    () => api.games(filter),
    isExported ? undefined : REFRESH_MS,
  );
  return (
    <Page
      title="Games"
      lead="Newest first. The filters are in the address, so a list can be shared."
    >
      <Filters filter={filter} />
      <Scope filter={filter} />
      <Loaded resource={page}>
        {({ games, next }) => (
          <>
            {games.length > 0 ? (
              <div class="card">
                <GameList games={games} />
                {next === null && !filter.before && (
                  <p class="footnote">{count(games.length, "game")}</p>
                )}
              </div>
            ) : (
              <Empty title="No games here">
                <p>{query.size > 0 ? "None fits these filters." : "None has been played yet."}</p>
              </Empty>
            )}
            <nav class="row" aria-label="Pages">
              {filter.before && (
                <a class="button" href={to.games({ ...filter, before: null })}>
                  Newest
                </a>
              )}
              {next !== null && (
                <a class="button" href={to.games({ ...filter, before: next })}>
                  Older games
                </a>
              )}
            </nav>
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** Values are not checked here: the server refuses a bad one, and says why. */
function filterIn(query: URLSearchParams): GameFilter {
  const read = (name: string, value: string) => {
    if (FLAGS.includes(name) && /^(true|false)$/.test(value)) return value === "true";
    return NUMBERS.includes(name) && /^\d+$/.test(value) ? Number(value) : value;
  };
  return Object.fromEntries([...query].map(([name, value]) => [name, read(name, value)]));
}
