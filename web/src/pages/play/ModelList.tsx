import { useId, useState } from "preact/hooks";
import type { OfferedModel } from "../../api/schema";
import { compact, dollars } from "../../format";
import { Nothing } from "../../ui/Card";
import { isStandIn, StandInTag } from "../../ui/Names";
import { matches, SearchField } from "../../ui/SearchField";
import { isPlayable } from "./choice";

interface Props {
  models: OfferedModel[];
  isAdmin: boolean;
  value: string;
  onChange(spec: string): void;
}

export function ModelList({ models, isAdmin, value, onChange }: Props) {
  const [search, setSearch] = useState("");
  const group = useId();
  // The chosen model stays in view, so that nobody starts a game against one that they cannot see.
  const shown = models.filter(({ spec }) => spec === value || matches(spec, search));
  return (
    <div class="stack tight">
      <SearchField label="Search models" value={search} onInput={setSearch} />
      <fieldset class="model-list" aria-label="Model">
        {shown.map((model) => (
          <label key={model.spec}>
            <input
              type="radio"
              name={group}
              checked={model.spec === value}
              disabled={!isPlayable(model, isAdmin)}
              onChange={() => onChange(model.spec)}
            />
            <strong>{model.spec}</strong>
            {isStandIn(model.spec) && <StandInTag />}
            {model.reasoning && <span class="tag">reasoning</span>}
            <small>
              {isPlayable(model, isAdmin)
                ? factsOf(model)
                : "Its price is unknown, so only an admin can play it"}
            </small>
          </label>
        ))}
        {!models.some(({ spec }) => matches(spec, search)) && (
          <Nothing>No model has such a name.</Nothing>
        )}
      </fieldset>
    </div>
  );
}

function factsOf({ input_price: input, output_price: output, window }: OfferedModel): string {
  const paid = `${dollars(input)} in, ${dollars(output)} out per 1M tokens`;
  const price = input === null ? "Price unknown" : input || output ? paid : "Free";
  return window ? `${price} · ${compact(window)} window` : price;
}
