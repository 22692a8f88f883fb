import { admin } from "../../api/members";
import type { Overview, Spend } from "../../api/schema";
import { Bars } from "../../charts/Bars";
import { dollars, whole } from "../../format";
import { useAction } from "../../hooks/useAction";
import { useResource } from "../../hooks/useResource";
import { SignedIn } from "../../shell/SignedIn";
import { Card, Nothing } from "../../ui/Card";
import { Empty } from "../../ui/Empty";
import { Figures } from "../../ui/Figures";
import { IconButton } from "../../ui/Icon";
import { Loaded, Problem } from "../../ui/Loaded";
import { Page } from "../../ui/Page";
import { type Act, ActButton } from "./ActButton";
import { BlockedMessages } from "./BlockedMessages";
import { FailingEndpoints, PausedGames } from "./Trouble";
import { Users } from "./Users";
import "./admin.css";

const REFRESH_MS = 5_000;

export function AdminPage() {
  return (
    <Page title="Admin">
      <SignedIn>
        {(user) =>
          user.is_admin ? (
            <Console />
          ) : (
            <Empty title="For admins only">The site’s settings name them.</Empty>
          )
        }
      </SignedIn>
    </Page>
  );
}

function Console() {
  const resource = useResource("admin", admin.overview, REFRESH_MS);
  const action = useAction(resource.data);
  const act: Act = (request, name) => action.run(request, name).then(resource.reload);
  return (
    <Loaded resource={resource}>
      {(overview) => (
        <>
          {action.error && (
            <div class="admin-problem">
              <Problem error={action.error} />
              <IconButton icon="close" label="Dismiss" onClick={action.dismiss} />
            </div>
          )}
          <Halt reason={overview.halted} act={act} />
          <Totals overview={overview} />
          <div class="halves">
            <Spending title="Spending by day" spends={overview.spend_by_day} />
            <Spending title="Spending by model" spends={overview.spend_by_model} />
          </div>
          <PausedGames games={overview.paused_games} act={act} />
          <FailingEndpoints endpoints={overview.failing_endpoints} />
          <BlockedMessages flags={overview.flags} users={overview.users} act={act} />
          <Users users={overview.users} act={act} />
        </>
      )}
    </Loaded>
  );
}

function Halt({ reason, act }: { reason: string | null; act: Act }) {
  const isHalted = reason !== null;
  return (
    <div class="card padded row spread">
      <p role="status">
        <span class={isHalted ? "tag danger" : "tag live"}>{isHalted ? "Halted" : "Running"}</span>{" "}
        {isHalted
          ? `No model is being called (${reason}).`
          : "Models are called as games need them."}
      </p>
      <ActButton act={act} request={() => admin.halt(!isHalted)} isGrave={!isHalted}>
        {isHalted ? "Lift the halt" : "Halt all calls"}
      </ActButton>
    </div>
  );
}

function Totals({ overview }: { overview: Overview }) {
  const { spend_by_day: days, day_budget_usd: budget } = overview;
  const today = new Date().toISOString().slice(0, 10);
  return (
    <Figures
      figures={[
        {
          name: "Spent today",
          value: dollars(days.find(({ name }) => name === today)?.usd ?? 0),
          note:
            budget === null ? "No day budget, so visitors spend nothing" : `of ${dollars(budget)}`,
        },
        { name: "In 30 days", value: dollars(days.reduce((sum, { usd }) => sum + usd, 0)) },
        { name: "Paused games", value: whole(overview.paused_games.length) },
        { name: "Messages to review", value: whole(overview.flags.length) },
      ]}
    />
  );
}

function Spending({ title, spends }: { title: string; spends: Spend[] }) {
  return (
    <Card title={title} aside={<span class="muted">30 days</span>}>
      {spends.length > 0 ? (
        <Bars bars={spends.map(({ name, usd }) => ({ name, value: usd }))} write={dollars} />
      ) : (
        <Nothing>Nothing has been spent.</Nothing>
      )}
    </Card>
  );
}
