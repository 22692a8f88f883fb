import type { NamedGroup, PuzzleRow, SolverResults } from "../api/schema";
import { IntervalAxis, IntervalBar } from "../charts/Interval";
import { extent, type Range } from "../charts/scale";
import { dollars, rating, UNKNOWN, whole } from "../format";
import { to } from "../links";
import type { Column } from "../ui/Table";

type Score = PuzzleRow | SolverResults;
type Group = Omit<NamedGroup, "name">;

const PERCENTS: Range = [0, 100];

const inPercent = (share: number | null) => (share === null ? null : 100 * share);

export const rateText = ({ solve_rate }: Group) =>
  solve_rate === null ? UNKNOWN : `${whole(inPercent(solve_rate))}%`;

export const rateIntervalText = ({ solve_rate_low: low, solve_rate_high: high }: Group) =>
  low === null ? UNKNOWN : `${whole(inPercent(low))} to ${whole(inPercent(high))}`;

export const RateBar = ({ group }: { group: Group }) => (
  <IntervalBar
    range={PERCENTS}
    point={inPercent(group.solve_rate)}
    low={inPercent(group.solve_rate_low)}
    high={inPercent(group.solve_rate_high)}
  />
);

/** After all or none were solved there is only a bound, and no rating as one number. */
const pointOf = (score: Score) => (score.low === null || score.high === null ? null : score.rating);

function ratingIntervalText({ low, high }: Score): string {
  if (low === null) return high === null ? UNKNOWN : `below ${rating(high)}`;
  return high === null ? `above ${rating(low)}` : `${rating(low)} to ${rating(high)}`;
}

interface Measure {
  title: string;
  text(score: Score): string;
  interval(score: Score): string;
  drawn: Pick<Column<Score>, "heading" | "cell">;
}

const SOLVE_RATE: Measure = {
  title: "Solve rate",
  text: rateText,
  interval: rateIntervalText,
  drawn: {
    heading: <IntervalAxis range={PERCENTS} />,
    cell: (score) => <RateBar group={score} />,
  },
};

function puzzleRating(scores: Score[]): Measure {
  const range = extent(
    scores.flatMap(({ low, high }) => [low, high]),
    100,
  );
  return {
    title: "Puzzle rating",
    text: (score) => rating(pointOf(score)),
    interval: ratingIntervalText,
    drawn: {
      heading: <IntervalAxis range={range} />,
      cell: (score) => (
        <IntervalBar range={range} point={pointOf(score)} low={score.low} high={score.high} />
      ),
    },
  };
}

export const hasRatings = (scores: Score[]) => scores.some((score) => score.rating !== null);

/** A measure and its interval, as a table's result. */
export function resultColumns(scores: Score[], isByRating: boolean): Column<Score>[] {
  const { title, text, interval } = isByRating ? puzzleRating(scores) : SOLVE_RATE;
  return [
    { title, class: "number wrapped", cell: (score) => <strong>{text(score)}</strong> },
    { title: "95%", class: "muted small", cell: interval },
  ];
}

/** The result and its drawn interval, then the other measure, the counts and the cost. */
export function scoreColumns(scores: Score[], wantsRating: boolean, run?: string): Column<Score>[] {
  const rated = hasRatings(scores) ? puzzleRating(scores) : undefined;
  const [result, other] = wantsRating && rated ? [rated, SOLVE_RATE] : [SOLVE_RATE, rated];
  const tally = (title: string, hint: string, of: (score: Score) => number): Column<Score>[] =>
    scores.some(of) ? [{ title, hint, class: "number minor", cell: (one) => whole(of(one)) }] : [];
  return [
    ...resultColumns(scores, result === rated),
    { title: "Interval", class: "interval-cell", ...result.drawn },
    ...(other
      ? [
          { title: other.title, class: "number minor", cell: other.text },
          { title: "95%", class: "muted small minor", cell: other.interval },
        ]
      : []),
    {
      title: "Solved",
      class: "number minor",
      cell: ({ solved, attempted, contestant, mirror }) => {
        const text = `${whole(solved)} / ${whole(attempted)}`;
        // No filter of games leaves out mirror images, or the repeats that a leaderboard drops.
        return run && !mirror ? (
          <a href={to.games({ run, contestant, outcome: "scored" })}>{text}</a>
        ) : (
          text
        );
      },
    },
    ...tally("Illegal", "Failed by an illegal move", (score) => score.illegal),
    ...tally("No answer", "Failed without naming a move", (score) => score.unanswered),
    ...tally("Unscored", "Left out, through no fault of the player’s", (score) => score.unscored),
    { title: "Cost", hint: "In all", class: "number minor", cell: (one) => dollars(one.cost_usd) },
  ];
}
