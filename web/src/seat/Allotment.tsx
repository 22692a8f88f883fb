import type { GameDetails } from "../api/schema";
import { dollars } from "../format";
import { Meter } from "../ui/Meter";

/** It is early, because a call is made only if the dearest reply to it would still fit. */
const LOW_FROM_SHARE = 0.5;

/** How much of the money for this game its model has spent. */
export function Allotment({ details }: { details: GameDetails }) {
  const [spent, budget] = [details.cost_usd, details.your_seat?.budget_usd];
  if (!spent || !budget) return null;
  const isLow = spent >= LOW_FROM_SHARE * budget;
  return (
    <div class={isLow ? "seat-allotment notice warning" : "seat-allotment muted small"}>
      <p role="status">{isLow && <strong>The money for this game is running out.</strong>}</p>
      <p>
        The model has spent {dollars(spent)} of {dollars(budget)}. The game ends unscored once the
        rest might not pay for a reply.
      </p>
      <Meter fill={spent / budget} />
    </div>
  );
}
