import type { LiveGame } from "../../game/useGame";
import { useAction } from "../../hooks/useAction";
import { useSession } from "../../shell/session";
import { Card } from "../../ui/Card";
import { Problem } from "../../ui/Loaded";
import { GameActions } from "../admin/GameActions";

export function AdminCard({ game }: { game: LiveGame }) {
  const isAdmin = useSession().data?.user?.is_admin;
  const action = useAction(game.isConnected && game.entries);
  if (!isAdmin || !game.isOpen) return null;
  return (
    <Card title="Admin">
      <div class="padded stack tight">
        <GameActions id={game.details.id} isPaused={game.status === "paused"} act={action.run} />
        <Problem error={action.error} />
      </div>
    </Card>
  );
}
