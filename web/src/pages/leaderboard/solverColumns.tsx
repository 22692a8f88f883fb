import type { PuzzleBoard, PuzzleRow } from "../../api/schema";
import { to } from "../../links";
import { StandInTag } from "../../ui/Names";
import type { Column } from "../../ui/Table";

/** The rank and the name on a board of puzzles. A name leads to its attempts. */
export const solverColumns = ({ name: board }: PuzzleBoard): Column<PuzzleRow>[] => [
  { title: "#", hint: "Rank", class: "muted", cell: ({ rank }) => rank },
  {
    title: "Player",
    class: "wide name squeezed",
    cell: ({ name, contestant, scripted }) => (
      <span class="row">
        <a class="clipped" href={to.games({ board, contestant })} title={contestant}>
          {name}
        </a>
        {scripted && <StandInTag />}
      </span>
    ),
  },
];
