import { admin } from "../../api/members";
import type { FailingEndpoint, Flag, Game } from "../../api/schema";
import { clock } from "../../format";
import { to } from "../../links";
import { Card, Nothing } from "../../ui/Card";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { Table } from "../../ui/Table";
import { type Act, ActButton } from "./ActButton";

export function PausedGames({ games, act }: { games: Game[]; act: Act }) {
  const actions = ({ id }: Game) => (
    <span class="row">
      <ActButton act={act} request={() => admin.resume(id)}>
        Resume
      </ActButton>
      <ConfirmButton
        label="Cancel the game"
        question={`Cancel game ${id}?`}
        onConfirm={() => act(() => admin.cancel(id))}
      >
        It ends unscored, and cannot be taken up again.
      </ConfirmButton>
    </span>
  );
  return (
    <Card title="Paused games">
      {games.length === 0 ? (
        <Nothing>No game is waiting.</Nothing>
      ) : (
        <Table
          label="Paused games"
          rows={games}
          rowKey={({ id }) => id}
          columns={[
            {
              title: "Game",
              cell: ({ id, white, black }) => <a href={to.game(id)}>{`${white} v ${black}`}</a>,
            },
            { title: "Reason", class: "wide prose", cell: ({ detail }) => detail },
            { title: "Actions", cell: actions },
          ]}
        />
      )}
    </Card>
  );
}

export function FailingEndpoints({ endpoints }: { endpoints: FailingEndpoint[] }) {
  return (
    <Card title="Failing endpoints">
      {endpoints.length === 0 ? (
        <Nothing>None is failing.</Nothing>
      ) : (
        <Table
          label="Failing endpoints"
          rows={endpoints}
          columns={[
            { title: "Endpoint", cell: ({ endpoint }) => endpoint },
            { title: "Reason", class: "wide prose", cell: ({ reason }) => reason },
            {
              title: "Next try in",
              class: "number",
              cell: (row) => clock(1_000 * row.seconds_left),
            },
          ]}
        />
      )}
    </Card>
  );
}

export function BlockedMessages({ flags, act }: { flags: Flag[]; act: Act }) {
  return (
    <Card title="Blocked messages">
      {flags.length === 0 ? (
        <Nothing>None awaits review.</Nothing>
      ) : (
        <Table
          label="Blocked messages"
          rows={flags}
          rowKey={({ id }) => id}
          columns={[
            { title: "From", cell: ({ game, name }) => <a href={to.game(game)}>{name}</a> },
            { title: "Message", class: "wide prose", cell: ({ message }) => message },
            { title: "Reason", cell: ({ reason }) => reason },
            {
              title: "Actions",
              cell: ({ id }) => (
                <ActButton act={act} request={() => admin.dismiss(id)}>
                  Mark as reviewed
                </ActButton>
              ),
            },
          ]}
        />
      )}
    </Card>
  );
}
