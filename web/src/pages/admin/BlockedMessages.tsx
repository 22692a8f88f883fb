import { admin } from "../../api/members";
import type { Flag, User } from "../../api/schema";
import { to } from "../../links";
import { Card, Nothing } from "../../ui/Card";
import { Table } from "../../ui/Table";
import { type Act, ActButton } from "./ActButton";
import { BanButton, UserName } from "./Users";

export function BlockedMessages({ flags, users, act }: { flags: Flag[]; users: User[]; act: Act }) {
  /** The list of users has a limit, so a sender may be known only by name and number. */
  const senderOf = ({ user, name }: Flag) =>
    user === null ? undefined : (users.find(({ id }) => id === user) ?? { id: user, name });
  const from = (flag: Flag) => {
    const sender = senderOf(flag);
    return sender ? <UserName user={sender} /> : flag.name;
  };
  const message = ({ message, reason, game }: Flag) => (
    <>
      <p>{message}</p>
      <p class="muted small">
        In <a href={to.game(game)}>game {game}</a>: {reason}
      </p>
    </>
  );
  const actions = (flag: Flag) => {
    const sender = senderOf(flag);
    return (
      <span class="row">
        <ActButton act={act} request={() => admin.dismiss(flag.id)}>
          Mark as reviewed
        </ActButton>
        {sender && <BanButton user={sender} act={act} />}
      </span>
    );
  };
  return (
    <Card title="Blocked messages" class="admin-flags">
      {flags.length === 0 ? (
        <Nothing>None awaits review.</Nothing>
      ) : (
        <Table
          isStacked
          label="Blocked messages"
          rows={flags}
          rowKey={({ id }) => id}
          columns={[
            { title: "From", class: "prose", cell: from },
            { title: "Message", class: "wide prose", cell: message },
            { title: "Actions", cell: actions },
          ]}
        />
      )}
    </Card>
  );
}
