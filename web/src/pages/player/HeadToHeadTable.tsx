import type { HeadToHead } from "../../api/schema";
import type { GameFilter, PlayerChoice } from "../../api/types";
import { label, points } from "../../format";
import { to } from "../../links";
import { Nothing } from "../../ui/Card";
import { type Column, Table } from "../../ui/Table";

interface Props {
  choice: PlayerChoice;
  opponents: HeadToHead[];
}

export function HeadToHeadTable({ choice, opponents }: Props) {
  if (opponents.length === 0) return <Nothing>It has no scored game yet.</Nothing>;
  const games = (met: HeadToHead, outcome?: GameFilter["outcome"]) =>
    to.ratedGames(choice, { opponent: met.contestant, outcome });
  const tally = (
    outcome: "won" | "drawn" | "lost",
    field: "wins" | "draws" | "losses",
  ): Column<HeadToHead> => ({
    title: label(outcome),
    class: "number",
    sortBy: (met) => met[field],
    cell: (met) => <a href={games(met, outcome)}>{met[field]}</a>,
  });
  return (
    <Table
      label="Results against each opponent"
      rows={opponents}
      columns={[
        {
          title: "Opponent",
          class: "wide",
          cell: ({ name, contestant }) => <a href={to.player({ ...choice, contestant })}>{name}</a>,
        },
        tally("won", "wins"),
        tally("drawn", "draws"),
        tally("lost", "losses"),
        {
          title: "Score",
          class: "number",
          cell: (met) => (
            <a href={games(met)}>
              <strong>{points(met.wins + met.draws / 2)}</strong> /{" "}
              {met.wins + met.draws + met.losses}
            </a>
          ),
        },
      ]}
    />
  );
}
