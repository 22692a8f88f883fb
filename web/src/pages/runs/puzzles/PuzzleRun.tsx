import type { Puzzles, RunDetails } from "../../../api/schema";
import { label } from "../../../format";
import { themeName } from "../../../puzzles/words";
import { Breakdown } from "./Breakdown";
import { Mirror } from "./Mirror";
import { PuzzleList } from "./PuzzleList";
import { Solvers } from "./Solvers";
import "./puzzle-run.css";

export function PuzzleRun({ run, puzzles }: { run: RunDetails; puzzles: Puzzles }) {
  const { solvers } = puzzles;
  return (
    <>
      <Solvers run={run.id} puzzles={puzzles} />
      <Mirror solvers={solvers} />
      <Breakdown by="difficulty" solvers={solvers} nameOf={label} />
      <Breakdown by="theme" solvers={solvers} nameOf={themeName} />
      <PuzzleList run={run} solvers={solvers} />
    </>
  );
}
