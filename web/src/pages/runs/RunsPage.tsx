import { isExported } from "../../address";
import { api } from "../../api";
import type { RunLine } from "../../api/schema";
import { capitalised, dollars, label } from "../../format";
import { useResource } from "../../hooks/useResource";
import { to } from "../../links";
import { Breakable } from "../../ui/Breakable";
import { Card } from "../../ui/Card";
import { Empty } from "../../ui/Empty";
import { Loaded } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { type Column, Table } from "../../ui/Table";
import { When } from "../../ui/When";
import { lineupOf } from "./lineup";
import { Progress, RunStatusTag, titleOf } from "./Progress";
import { Tags } from "./Tags";

const REFRESH_MS = 5_000;

const COLUMNS: Column<RunLine>[] = [
  {
    title: "Name",
    class: "wide run-name",
    cell: (run) => (
      <>
        <a href={to.run(run.id)}>{titleOf(run)}</a>
        <Tags run={run} />
        <div class="muted small">
          <Breakable name={lineupOf(run)} />
        </div>
        {run.pause && <div class="small run-pause">{capitalised(run.pause)}</div>}
      </>
    ),
  },
  {
    title: "Kind",
    class: "minor run-fact",
    cell: (run) => (run.format ? label(run.format) : <code>{run.command}</code>),
  },
  { title: "Status", class: "run-fact", cell: (run) => <RunStatusTag run={run} /> },
  { title: "Games", class: "run-games", cell: (run) => <Progress run={run} /> },
  { title: "Cost", class: "number minor run-fact", cell: (run) => dollars(run.cost_usd) },
  { title: "Created", class: "number minor run-fact", cell: (run) => <When at={run.created_at} /> },
];

export function RunsPage() {
  const resource = useResource("runs", api.runs, isExported ? undefined : REFRESH_MS);
  return (
    <Page title="Runs and tournaments" lead="A run is all the games that one command set going.">
      <Loaded resource={resource}>
        {({ runs }) =>
          runs.length > 0 ? (
            <>
              <Group title="Tournaments" runs={runs.filter((run) => run.format)} />
              <Group title="Runs" runs={runs.filter((run) => !run.format)} />
            </>
          ) : (
            <Empty title="No runs yet">
              <pre>plyground rate --model scripted</pre>
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Group({ title, runs }: { title: string; runs: RunLine[] }) {
  if (runs.length === 0) return null;
  return (
    <Card title={title}>
      <Table label={title} columns={COLUMNS} rows={runs} rowKey={(run) => run.id} />
    </Card>
  );
}
