import { api } from "../../api";
import type { Model } from "../../api/schema";
import { compact, count, dollars, UNKNOWN } from "../../format";
import { useRemembered } from "../../hooks/useRemembered";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { Nothing } from "../../ui/Card";
import { Disclosure } from "../../ui/Disclosure";
import { Empty } from "../../ui/Empty";
import { Loaded } from "../../ui/Loaded";
import { isStandIn, StandInTag } from "../../ui/Names";
import { Page } from "../../ui/Page";
import { matches, SearchField } from "../../ui/SearchField";
import { type Column, Table } from "../../ui/Table";

const ROWS_AT_A_TIME = 100;
const ABILITIES = ["tools", "vision", "reasoning"] as const;

const price = (title: string, field: "input_price" | "output_price"): Column<Model> => ({
  title,
  hint: "For a million tokens",
  class: "number",
  sortBy: (model) => model[field],
  cell: (model) => dollars(model[field]),
});

const COLUMNS: Column<Model>[] = [
  {
    title: "Model",
    class: "wide prose",
    sortBy: ({ id }) => id,
    cell: ({ id, name, why_not_tool_play }) => (
      <>
        <a href={to.games({ model: id })}>{id}</a> {isStandIn(id) && <StandInTag />}
        <div class="muted small">
          {[name !== id && name, why_not_tool_play && `No tool play: ${why_not_tool_play}`]
            .filter(Boolean)
            .join(" · ")}
        </div>
      </>
    ),
  },
  price("Input", "input_price"),
  price("Output", "output_price"),
  {
    title: "Window",
    class: "number",
    sortBy: (model) => model.window,
    cell: (model) => compact(model.window),
  },
  {
    title: "Has",
    cell: (model) => (
      <span class="row">
        {ABILITIES.filter((ability) => model[ability]).map((ability) => (
          <span key={ability} class="tag">
            {ability}
          </span>
        ))}
      </span>
    ),
  },
  { title: "Endpoints", cell: (model) => <Endpoints model={model} /> },
];

export function ModelsPage() {
  const resource = useResource("models", api.models);
  const [search, setSearch] = useRemembered("search", "");
  const [limit, setLimit] = useRemembered("rows", ROWS_AT_A_TIME);
  return (
    <Page
      title="Models"
      lead="The catalogue, with prices in dollars for a million tokens."
      tools={
        !!resource.data?.models.length && (
          <SearchField label="Search models" value={search} onInput={setSearch} />
        )
      }
    >
      <Loaded resource={resource}>
        {({ models }) => {
          if (models.length === 0) return <NoCatalogue />;
          const found = models.filter(({ id, name }) => matches(`${id} ${name}`, search));
          return (
            <>
              <div class="card">
                <Table
                  label="Models"
                  columns={COLUMNS}
                  rows={found}
                  rowKey={({ id }) => id}
                  limit={limit}
                  isStacked
                />
                {found.length === 0 && <Nothing>No model has such a name.</Nothing>}
              </div>
              {found.length > limit && (
                <button
                  type="button"
                  class="button"
                  onClick={() => setLimit(limit + ROWS_AT_A_TIME)}
                >
                  Show more of the {found.length}
                </button>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Endpoints({ model: { endpoints } }: { model: Model }) {
  if (!endpoints?.length) return <span class="of-minor">{UNKNOWN}</span>;
  return (
    <Disclosure summary={count(endpoints.length, "endpoint")}>
      {endpoints.map(({ tag, host, quantization, window }) => (
        <span key={tag} class="small" title={tag}>
          {[host, quantization, window && compact(window)].filter(Boolean).join(" · ")}
        </span>
      ))}
    </Disclosure>
  );
}

function NoCatalogue() {
  return (
    <Empty title="The catalogue is empty">
      <p>It is filled from the providers’ own lists.</p>
      <pre>plyground models sync</pre>
    </Empty>
  );
}
