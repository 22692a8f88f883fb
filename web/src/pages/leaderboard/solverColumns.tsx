import type { PuzzleBoard, PuzzleRow } from "../../api/schema";
import { to } from "../../links";
import { Breakable } from "../../ui/Breakable";
import { StandInTag } from "../../ui/Names";
import type { Column } from "../../ui/Table";
import { ProgramTag } from "./Notes";

/** The rank and the name on a board of puzzles. A name leads to its attempts. */
export const solverColumns = ({ name: board }: PuzzleBoard): Column<PuzzleRow>[] => [
  { title: "#", hint: "Rank", class: "muted", cell: ({ rank }) => rank },
  {
    title: "Player",
    class: "wide name squeezed",
    cell: ({ name, contestant, scripted }) => (
      <span class="row">
        <a class="clipped" href={to.games({ board, contestant })} title={contestant}>
          <Breakable name={name} />
        </a>
        <ProgramTag contestant={contestant} />
        {scripted && <StandInTag />}
      </span>
    ),
  },
];
