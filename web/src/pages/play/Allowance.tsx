import type { Account } from "../../api/schema";
import { count, dollars } from "../../format";

/** What is left of a visitor's quota, and for a game that `isPaid`, what follows from that. */
export function Allowance({ user, isPaid }: { user: Account; isPaid: boolean }) {
  const { quota, used_today: used } = user;
  if (!quota) return null;
  const left = (part: "games" | "usd") => Math.max(0, (quota[part] ?? 0) - (used[part] ?? 0));
  return (
    <p class="muted small">
      You have {count(left("games"), "game")}
      {isPaid && ` and ${dollars(left("usd"))}`} left until midnight UTC.
      {isPaid && " A game that runs out of money ends unscored."}
    </p>
  );
}
