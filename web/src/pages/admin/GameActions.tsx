import { admin } from "../../api/members";
import { ConfirmButton } from "../../ui/ConfirmButton";
import { type Act, ActButton } from "./ActButton";

/** What an admin can do with an unfinished game. */
export function GameActions({ id, isPaused, act }: { id: string; isPaused: boolean; act: Act }) {
  return (
    <span class="row">
      {isPaused && (
        <ActButton act={act} request={() => admin.resume(id)}>
          Resume
        </ActButton>
      )}
      <ConfirmButton
        label="Cancel the game"
        question={`Cancel game ${id}?`}
        onConfirm={() => act(() => admin.cancel(id), `cancel ${id}`)}
      >
        It ends unscored, and cannot be taken up again.
      </ConfirmButton>
    </span>
  );
}
