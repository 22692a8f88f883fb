import { admin } from "../../api/members";
import type { User } from "../../api/schema";
import { count, dollars } from "../../format";
import { Card } from "../../ui/Card";
import { Table } from "../../ui/Table";
import { type Act, ActButton } from "./ActButton";

type Known = Pick<User, "id" | "name"> & Partial<User>;

/** Names are not unique, so the account's number and address go with it. */
export function UserName({ user }: { user: Known }) {
  return (
    <div class="admin-user">
      <span class="row">
        {user.name ?? <span class="muted">Deleted</span>}
        {user.is_admin && <span class="tag good">Admin</span>}
        {user.is_banned && <span class="tag danger">Banned</span>}
      </span>
      <small>{[`Account ${user.id}`, user.email].filter(Boolean).join(" · ")}</small>
    </div>
  );
}

export function BanButton({ user, act }: { user: Known; act: Act }) {
  const { id, is_admin, is_banned } = user;
  return is_admin ? null : (
    <ActButton act={act} request={() => admin.ban(id, !is_banned)} isGrave={!is_banned}>
      {is_banned ? "Lift the ban" : "Ban"}
    </ActButton>
  );
}

export function Users({ users, act }: { users: User[]; act: Act }) {
  const actions = (user: User) =>
    !user.is_admin && (
      <span class="row">
        <ActButton act={act} request={() => admin.resetQuota(user.id)}>
          Reset quota
        </ActButton>
        <BanButton user={user} act={act} />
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
          {
            title: "Name",
            class: "wide prose",
            sortBy: (user) => user.name,
            cell: (user) => <UserName user={user} />,
          },
          {
            title: "Quota used today",
            class: "number",
            sortBy: (user) => user.used_today.usd,
            cell: ({ used_today: used }) =>
              `${count(used.games ?? 0, "game")}, ${dollars(used.usd)}`,
          },
          {
            title: "Spent in 30 days",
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
