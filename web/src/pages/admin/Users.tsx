import { admin } from "../../api/members";
import type { User } from "../../api/schema";
import { count, dollars, UNKNOWN } from "../../format";
import { Card } from "../../ui/Card";
import { Table } from "../../ui/Table";
import { type Act, ActButton } from "./ActButton";

export function Users({ users, act }: { users: User[]; act: Act }) {
  const name = (user: User) => (
    <span class="row">
      {user.name ?? <span class="muted">Deleted</span>}
      {user.is_admin && <span class="tag good">Admin</span>}
      {user.is_banned && <span class="tag danger">Banned</span>}
    </span>
  );
  const actions = ({ id, is_admin, is_banned }: User) =>
    !is_admin && (
      <span class="row">
        <ActButton act={act} request={() => admin.resetQuota(id)}>
          Reset quota
        </ActButton>
        <ActButton act={act} request={() => admin.ban(id, !is_banned)} isGrave={!is_banned}>
          {is_banned ? "Lift the ban" : "Ban"}
        </ActButton>
      </span>
    );
  return (
    <Card title="Users">
      <Table
        isStacked
        label="Users"
        rows={users}
        rowKey={({ id }) => id}
        columns={[
          { title: "Name", sortBy: (user) => user.name, cell: name },
          { title: "E-mail", class: "wide minor", cell: ({ email }) => email ?? UNKNOWN },
          {
            title: "Today",
            class: "number",
            sortBy: (user) => user.used_today.usd,
            cell: ({ used_today: used }) =>
              `${count(used.games ?? 0, "game")}, ${dollars(used.usd)}`,
          },
          {
            title: "30 days",
            class: "number",
            sortBy: ({ usd }) => usd,
            cell: ({ usd }) => dollars(usd),
          },
          { title: "Actions", cell: actions },
        ]}
      />
    </Card>
  );
}
