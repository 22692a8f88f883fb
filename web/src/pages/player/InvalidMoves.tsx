import type { InvalidExample, Player } from "../../api/schema";
import { BarChart } from "../../charts/BarChart";
import { guessSquares } from "../../chess/notation";
import { moveNumber, positionAt } from "../../chess/position";
import { label, whole } from "../../format";
import { useRemembered } from "../../hooks/useRemembered";
import { Card, Nothing } from "../../ui/Card";
import { InvalidByMove } from "./charts";
import { Moment } from "./Moment";
import { Picker } from "./Picker";
import { readingText } from "./reading";

type Cause = [name: string, tries: number];

export function InvalidMoves({ player: { row, profile } }: { player: Player }) {
  const causes = Object.entries(profile.invalid_moves_by_cause).sort(([, a], [, b]) => b - a);
  const source = (
    <span class="muted">{readingText(profile.games_with_invalid_moves, "that had any")}</span>
  );
  if (causes.length === 0) {
    return (
      <Card title="Invalid moves">
        <Nothing>
          {row.invalid_move_rate
            ? "It has tried some, but only in unscored or older games, which this page is not from."
            : "It has tried none."}
        </Nothing>
      </Card>
    );
  }
  return (
    <>
      <Card title="Invalid moves" aside={source}>
        <Examples causes={causes} examples={profile.invalid_examples} />
      </Card>
      <div class="halves">
        <Card title="Invalid moves by cause" aside={source}>
          <BarChart
            label="Invalid moves by cause"
            bars={causes.map(([cause, value]) => ({ name: label(cause), value }))}
            write={whole}
          />
        </Card>
        <Card title="Invalid moves by move number" aside={source}>
          <InvalidByMove counts={profile.invalid_moves_by_number} />
        </Card>
      </div>
    </>
  );
}

function Examples({ causes, examples }: { causes: Cause[]; examples: InvalidExample[] }) {
  const [[causeAt, at], choose] = useRemembered<[number, number]>("invalid move", [0, 0]);
  const cause = causes[causeAt] ?? causes[0];
  const latest = examples.filter((example) => example.cause === cause?.[0]);
  const chosen = latest[at] ?? latest[0];
  if (!cause || !chosen) return null;

  const position = positionAt(chosen.fen);
  const { from, to } = guessSquares(position.chess, chosen.attempt) ?? {};
  return (
    <>
      <Picker label="Causes" items={causes} chosen={cause} onChoose={(next) => choose([next, 0])}>
        {([name, tries]) => (
          <>
            {label(name)} <small>{whole(tries)}</small>
          </>
        )}
      </Picker>
      <Picker
        label="Examples"
        items={latest}
        chosen={chosen}
        onChoose={(next) => choose([causeAt, next])}
      >
        {({ fen, attempt }) => `${moveNumber(positionAt(fen))} ${attempt || "no move"}`}
      </Picker>
      <Moment
        key={`${causeAt} ${at}`}
        at={chosen}
        position={position}
        arrows={to ? [{ orig: from ?? to, dest: from && to, brush: "red" }] : []}
      >
        {chosen.reason}
      </Moment>
      {latest.length < cause[1] && (
        <p class="footnote">
          These are {latest.length} of the {whole(cause[1])} with this cause, from its latest games.
        </p>
      )}
    </>
  );
}
