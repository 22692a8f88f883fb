import type { PuzzleStop, Puzzles, SolverResults } from "../../../api/schema";
import { UNKNOWN } from "../../../format";
import { to } from "../../../links";
import { hasRatings, scoreColumns } from "../../../puzzles/scores";
import { NO_RATING, OWN_SCALE, setTitle } from "../../../puzzles/words";
import { Breakable } from "../../../ui/Breakable";
import { Card } from "../../../ui/Card";
import { isStandIn, StandInTag } from "../../../ui/Names";
import { Table } from "../../../ui/Table";

const STOPS: Record<PuzzleStop, [name: string, meaning: string]> = {
  count: ["Count", "It has had as many puzzles as were asked for, or as there are"],
  precision: ["Precision", "Its rating is as precise as was asked for"],
  bound: ["End of the set", "It is clearly above or below all the puzzles of the set"],
  budget: ["Budget", "The budget is spent"],
  unscored: ["Unscored", "Too many attempts in a row were unscored"],
  cancelled: ["Cancelled", "The run was given up"],
};

export function Solvers({ run, puzzles }: { run: string; puzzles: Puzzles }) {
  const { set, precision, solvers } = puzzles;
  return (
    <Card title="Results" aside={<span class="muted clipped">{setTitle(set)}</span>}>
      <Table<SolverResults>
        label="Results"
        rows={solvers}
        columns={[
          {
            title: "Player",
            class: "wide name squeezed",
            cell: ({ model, contestant }) => (
              <span class="row">
                <a class="clipped" href={to.games({ run, contestant })} title={contestant}>
                  <Breakable name={model} />
                </a>
                {isStandIn(contestant) && <StandInTag />}
              </span>
            ),
          },
          ...scoreColumns(solvers, precision !== null, run),
          {
            title: "Stopped by",
            class: "muted minor",
            cell: ({ stopped }) =>
              stopped ? <span title={STOPS[stopped][1]}>{STOPS[stopped][0]}</span> : UNKNOWN,
          },
        ]}
      />
      <p class="footnote">
        {precision === null
          ? NO_RATING
          : `The puzzles were chosen to suit the players, aiming at ± ${precision}, so the rating is the result and not the solve rate.`}
        {hasRatings(solvers) && (
          <span class={precision === null ? "of-minor" : undefined}> {OWN_SCALE}</span>
        )}
      </p>
    </Card>
  );
}
