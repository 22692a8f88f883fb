import { useEffect, useState } from "preact/hooks";
import { api } from "../../api";
import { storedName } from "../../api/leaderboards";
import type { GameFilter } from "../../api/types";
import { label, result } from "../../format";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { navigate } from "../../shell/router";
import { Select } from "../../ui/Choices";
import { Icon } from "../../ui/Icon";

type Option = [value: string, name: string];

const TYPING_PAUSE_MS = 350;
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
const CHIPS = ["contestant", "opponent", "outcome", "era", "run"] as const;

export function Filters({ filter }: { filter: GameFilter }) {
  const rules = useResource("methodology", api.methodology).data;
  const protocols = rules?.prompts.map(({ protocol }) => protocol) ?? [];
  const usual = [...protocols.filter((name) => name !== "generate"), "engines", "imported"];
  const latest = useResource("boards", api.leaderboards).data;
  const rated = latest ? [...latest.boards, ...latest.puzzle_boards].map(({ name }) => name) : [];
  const boards = [...new Set([...usual, ...rated, filter.board ?? ""].map(storedName))].filter(
    Boolean,
  );
  const named = (names: string[]) => names.map((name): Option => [name, label(name)]);

  const changed = (change: object) => to.games({ ...filter, ...change, before: null });
  const select = (name: keyof GameFilter, options: Option[]) => (
    <Select
      label={label(name)}
      value={storedName(String(filter[name] ?? ""))}
      options={[ANY, ...options]}
      onChange={(value) => navigate(changed({ [name]: value }))}
    />
  );
  const chips = CHIPS.filter((name) => filter[name]);

  return (
    <search class="card padded stack">
      <div class="fields">
        <PlayerField
          value={filter.player ?? ""}
          onSettle={(player) => navigate(changed({ player }))}
        />
        {select("status", STATUSES)}
        {select("result", RESULTS)}
        {select("ending", named(rules?.endings.map(({ name }) => name) ?? []))}
        {select("board", named(boards))}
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
              <span class="clipped">
                {name === "era" ? "Ranked in era" : label(name)}: {filter[name]}
              </span>
              <Icon name="close" />
            </a>
          ))}
        </div>
      )}
    </search>
  );
}

/** It reports its text once the typing pauses. */
function PlayerField({ value, onSettle }: { value: string; onSettle(text: string): void }) {
  const [text, setText] = useState(value);
  useEffect(() => setText(value), [value]);
  useEffect(() => {
    if (text === value) return;
    const timer = setTimeout(() => onSettle(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text, onSettle]);
  return (
    <label class="field">
      <span>Player</span>
      <input
        type="search"
        placeholder="Part of a name"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
    </label>
  );
}
