import type { GameDetails } from "../api/schema";
import { dollars } from "../format";

/** It is early, because a call is made only if the dearest reply to it would still fit. */
const LOW_FROM_SHARE = 0.5;

/** How much of the money for this game its model has spent. */
export function Allotment({ details }: { details: GameDetails }) {
  const [spent, budget] = [details.cost_usd, details.your_seat?.budget_usd];
  if (!spent || !budget) return null;
  const account = `The model has spent ${dollars(spent)} of ${dollars(budget)}`;
  return spent < LOW_FROM_SHARE * budget ? (
    <p class="muted small">{account} for this game.</p>
  ) : (
    <p class="notice warning" role="status">
      <strong>Money is running out.</strong> {account}. With too little for a reply, the game ends
      unscored.
    </p>
  );
}
