import type { ComponentChildren } from "preact";
import type { HeadToHead } from "../../api/schema";
import type { GameFilter, PlayerChoice } from "../../api/types";
import { label, points } from "../../format";
import { to } from "../../links";
import { Nothing } from "../../ui/Card";
import { type Column, Table } from "../../ui/Table";

interface Props {
  choice: PlayerChoice;
  opponents: HeadToHead[];
  /** The results are from all its games. Otherwise a link would open more than it counts. */
  isWhole: boolean;
}

export function HeadToHeadTable({ choice, opponents, isWhole }: Props) {
  if (opponents.length === 0) return <Nothing>It has no scored game yet.</Nothing>;
  const linked = (met: HeadToHead, text: ComponentChildren, outcome?: GameFilter["outcome"]) =>
    isWhole ? (
      <a href={to.ratedGames(choice, { opponent: met.contestant, outcome })}>{text}</a>
    ) : (
      text
    );
  const tally = (
    outcome: "won" | "drawn" | "lost",
    field: "wins" | "draws" | "losses",
  ): Column<HeadToHead> => ({
    title: label(outcome),
    class: "number",
    sortBy: (met) => met[field],
    cell: (met) => linked(met, met[field], outcome),
  });
  return (
    <Table
      label="Results against each opponent"
      rows={opponents}
      columns={[
        {
          title: "Opponent",
          class: "wide name",
          cell: ({ name, contestant }) => <a href={to.player({ ...choice, contestant })}>{name}</a>,
        },
        tally("won", "wins"),
        tally("drawn", "draws"),
        tally("lost", "losses"),
        {
          title: "Score",
          class: "number",
          cell: (met) =>
            linked(
              met,
              <>
                <strong>{points(met.wins + met.draws / 2)}</strong> /{" "}
                {met.wins + met.draws + met.losses}
              </>,
            ),
        },
      ]}
    />
  );
}
