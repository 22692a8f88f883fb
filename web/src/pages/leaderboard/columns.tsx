import type { ComponentChildren } from "preact";
import type { Board, Row } from "../../api/schema";
import type { GameFilter } from "../../api/types";
import { IntervalAxis, IntervalBar } from "../../charts/Interval";
import { heightOf } from "../../charts/RatingMark";
import { extent } from "../../charts/scale";
import { dollars, duration, percent, share, whole } from "../../format";
import { to } from "../../links";
import { Breakable } from "../../ui/Breakable";
import { StandInTag } from "../../ui/Names";
import type { Column } from "../../ui/Table";
import { marginText, placeOf, pointOf, ratingText } from "./boards";
import { ProgramTag } from "./Notes";
import "./leaderboard.css";

/**
 * Every column that a board's table can have. Each number links to the games behind it. Rungs take
 * a rank only where they are listed.
 */
export function columnsOf({ name: board, era, rows }: Board, ladder: number[], withRungs = false) {
  const choice = ({ contestant }: Row) => ({ board, era, contestant });
  const linked = (row: Row, text: ComponentChildren, narrower?: GameFilter) => (
    <a href={to.ratedGames(choice(row), narrower)}>{text}</a>
  );
  const figure = (
    title: string,
    value: (row: Row) => number | null,
    write: (value: number | null) => string,
    { narrower, hint, isMinor = true }: { narrower?: GameFilter; hint?: string; isMinor?: boolean },
  ): Column<Row> => ({
    title,
    hint,
    class: isMinor ? "number minor" : "number",
    sortBy: value,
    cell: (row) => (value(row) === null ? write(null) : linked(row, write(value(row)), narrower)),
  });
  const range = extent(
    rows.flatMap(({ low, high }) => [low, high]),
    60,
  );

  return {
    rank: {
      title: "#",
      hint: "Rank",
      class: "muted",
      sortBy: (row) => row.rank,
      cell: (row) => (withRungs ? row.rank : placeOf(row, rows)),
    },
    player: {
      title: "Player",
      class: "wide name squeezed",
      sortBy: (row) => row.name,
      cell: (row) => (
        <PlayerName row={row} board={board} era={era}>
          <Tags row={row} />
        </PlayerName>
      ),
    },
    elo: {
      title: "Elo",
      class: "number wrapped",
      sortBy: (row) => heightOf(row),
      cell: (row) => linked(row, <strong>{ratingText(row, row.provisional)}</strong>),
    },
    margin: {
      title: "95%",
      class: "muted small",
      cell: (row) => marginText(row),
    },
    interval: {
      title: "Interval",
      class: "interval-cell",
      heading: (
        <IntervalAxis
          range={range}
          rungs={rows.some((row) => row.connected_to_anchor) ? ladder : []}
        />
      ),
      cell: (row) => (
        <IntervalBar
          range={range}
          point={pointOf(row)}
          low={row.low}
          high={row.high}
          isFixed={row.anchored}
          rungs={row.connected_to_anchor ? ladder : []}
        />
      ),
    },
    games: figure("Games", (row) => row.games, whole, { isMinor: false }),
    won: figure("Won", (row) => row.wins, whole, { narrower: { outcome: "won" } }),
    drawn: figure("Drawn", (row) => row.draws, whole, { narrower: { outcome: "drawn" } }),
    lost: figure("Lost", (row) => row.losses, whole, { narrower: { outcome: "lost" } }),
    unscored: figure("Unscored", (row) => row.unscored, whole, {
      narrower: { outcome: "unscored" },
      hint: "Ended through no fault of a player’s, and not among its games",
    }),
    accuracy: figure("Accuracy", (row) => row.accuracy, percent, { hint: "By Stockfish" }),
    invalid: figure("Invalid", (row) => row.invalid_move_rate, share, {
      hint: "Of all the moves that it tried",
    }),
    cost: figure("Cost", (row) => row.cost_per_game_usd, dollars, { hint: "For a game" }),
    latency: figure("Time", (row) => row.latency_per_move_ms, duration, { hint: "For a move" }),
  } satisfies Record<string, Column<Row>>;
}

interface NameProps {
  row: Row;
  board: string;
  era: number;
  /** Its tags. */
  children: ComponentChildren;
}

export function PlayerName({ row: { name, contestant }, board, era, children }: NameProps) {
  return (
    <span class="row">
      <a class="clipped" href={to.player({ board, era, contestant })} title={contestant}>
        <Breakable name={name} />
      </a>
      <ProgramTag contestant={contestant} />
      {children}
    </span>
  );
}

export function Tags({ row }: { row: Row }) {
  return (
    <>
      {row.scripted && <StandInTag />}
      {row.anchored && <span class="tag">{row.rung ? "rung" : "anchor"}</span>}
      {!row.connected_to_anchor && row.group !== null && (
        <span
          class="tag"
          title="No games connect it to an anchor. It compares only within its group."
        >
          group {row.group}
        </span>
      )}
    </>
  );
}
