import { api } from "../../api";
import type { GameFilter } from "../../api/types";
import { boardTitle } from "../../boardNames";
import { label, result } from "../../format";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { boardName } from "../../puzzles/words";
import { navigate, redirect } from "../../shell/router";
import { Select } from "../../ui/Choices";
import { Icon } from "../../ui/Icon";
import { PlayerField } from "./PlayerField";

type Option = [value: string, name: string];

const ANY: Option = ["", "Any"];
const STATUSES: Option[] = [
  ["running", "Live"],
  ["unfinished", "Unfinished"],
  ["over", "Over"],
];
const RESULTS: Option[] = [
  ...["1-0", "0-1", "1/2-1/2"].map((pgn): Option => [pgn, result(pgn)]),
  ["*", "None"],
];
/** Links from other pages set these, and here they can only be removed. */
const CHIPS = [
  "contestant",
  "opponent",
  "model",
  "outcome",
  "era",
  "run",
  "tag",
  "mine",
  "puzzles",
] as const;

function chipText(name: (typeof CHIPS)[number], value: unknown): string {
  if (name === "mine") return value ? "Your games" : "Anybody’s games";
  if (name === "puzzles") return value ? "With puzzles" : "No puzzles";
  return name === "era" ? `Counted in era ${value}` : `${label(name)}: ${value}`;
}

export function Filters({ filter }: { filter: GameFilter }) {
  const rules = useResource("methodology", api.methodology).data;
  const protocols = rules?.prompts.map(({ protocol }) => protocol) ?? [];
  const usual = [...protocols.filter((name) => name !== "generate"), "engines", "imported"];
  const latest = useResource("boards", api.leaderboards).data;
  const rated = latest?.boards.map(({ name }) => name) ?? [];
  const boards = new Map([
    ...[...usual, ...rated, filter.board ?? ""]
      .filter(Boolean)
      .map((name): Option => [name, boardTitle(name)]),
    ...(latest?.puzzle_boards ?? []).map((one): Option => [one.name, `Puzzles: ${boardName(one)}`]),
  ]);
  const named = (names: string[]) => names.map((name): Option => [name, label(name)]);

  const changed = (change: object) => to.games({ ...filter, ...change, before: null });
  const select = (name: keyof GameFilter, options: Option[], title = label(name)) => (
    <Select
      label={title}
      value={String(filter[name] ?? "")}
      options={[ANY, ...options]}
      onChange={(value) => navigate(changed({ [name]: value }))}
    />
  );
  const chips = CHIPS.filter((name) => (filter[name] ?? "") !== "");

  return (
    <search class="card padded stack">
      <div class="fields game-filters">
        <PlayerField
          value={filter.player ?? ""}
          onSettle={(player, isMore) => (isMore ? redirect : navigate)(changed({ player }))}
        />
        {select("status", STATUSES)}
        {select("result", RESULTS)}
        {select("ending", named(rules?.endings.map(({ name }) => name) ?? []))}
        {select("board", [...boards], "Leaderboard")}
      </div>
      {chips.length > 0 && (
        <div class="row">
          {chips.map((name) => (
            <a
              key={name}
              class="tag good filter-chip"
              title="Remove this filter"
              // An outcome is a contestant's, and goes with it.
              href={changed({ [name]: null, ...(name === "contestant" && { outcome: null }) })}
            >
              <span class="clipped">{chipText(name, filter[name])}</span>
              <Icon name="close" />
            </a>
          ))}
        </div>
      )}
    </search>
  );
}
