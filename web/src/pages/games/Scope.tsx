import { isExported } from "../../address";
import { lacksGames } from "../../api/exported";
import type { GameFilter } from "../../api/types";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";

/** Says which games a list leaves out, where its filters do not show that. */
export function Scope({ filter }: { filter: GameFilter }) {
  const isPartial = useResource("partial", async () => isExported && lacksGames()).data;
  const other = (outcome?: "unscored") => to.games({ ...filter, outcome, before: null });
  return (
    <>
      {isPartial && (
        <p class="notice warning">
          This copy holds only some of the games that its leaderboards and runs count.
        </p>
      )}
      {!!filter.era && (
        <p class="muted small scope">
          {filter.outcome === "unscored" ? (
            <>
              These count towards cost, time and invalid moves, but only the{" "}
              <a href={other()}>scored games</a> make a rating.
            </>
          ) : (
            <>
              These are the games that a rating rests on. Cost, time and invalid moves also count
              any <a href={other("unscored")}>unscored games</a>.
            </>
          )}
        </p>
      )}
    </>
  );
}
