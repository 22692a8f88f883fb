import type { FailingEndpoint, Game } from "../../api/schema";
import { clock } from "../../format";
import { to } from "../../links";
import { Card, Nothing } from "../../ui/Card";
import { Table } from "../../ui/Table";
import type { Act } from "./ActButton";
import { GameActions } from "./GameActions";

export function PausedGames({ games, act }: { games: Game[]; act: Act }) {
  return (
    <Card title="Paused games">
      {games.length === 0 ? (
        <Nothing>No game is waiting.</Nothing>
      ) : (
        <Table
          isStacked
          label="Paused games"
          rows={games}
          rowKey={({ id }) => id}
          columns={[
            {
              title: "Game",
              class: "prose",
              cell: ({ id, white, black }) => <a href={to.game(id)}>{`${white} v ${black}`}</a>,
            },
            { title: "Reason", class: "wide prose", cell: ({ detail }) => detail },
            { title: "Actions", cell: ({ id }) => <GameActions id={id} isPaused act={act} /> },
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
          isStacked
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
