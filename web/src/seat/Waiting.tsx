import type { PauseCause } from "../api/schema";
import type { LiveGame } from "../game/useGame";
import type { Seat } from "./useSeat";

const TRIED_AGAIN = "The model is tried again by itself. After an hour, the game ends unscored.";
const OUTLOOKS: Record<PauseCause, string> = {
  provider: TRIED_AGAIN,
  rejected: TRIED_AGAIN,
  setup: TRIED_AGAIN,
  quota: "The game goes on once the site has credit with the model’s provider again.",
  budget: "The game goes on after midnight UTC.",
  halted: "The game goes on once an admin lifts the halt.",
  interrupted: "The game goes on once the site takes it up again.",
};

/** What holds the game up, and what the person has handed in meanwhile. */
export function Waiting({ game, seat }: { game: LiveGame; seat: Seat }) {
  const { messages, hasOffer, isStuck } = seat.handedIn;
  const holdUp = holdUpOf(game, seat);
  const until = isStuck ? "the game begins" : holdUp ? "the game goes on" : "the model answers";
  const items = [
    ...(seat.madeMove && holdUp ? [`Your move, ${seat.madeMove}`] : []),
    ...messages.map((text) => `“${text}”`),
    ...(hasOffer ? [seat.drawOffer ? "Your acceptance of the draw" : "Your offer of a draw"] : []),
  ];
  return (
    <div class="seat-waiting stack tight" aria-live="polite">
      {holdUp && <p class="notice warning">{holdUp}</p>}
      {items.length > 0 && (
        <div class="notice">
          {seat.isOwnTurn && !holdUp ? "On its way:" : `Kept until ${until}:`}
          <ul aria-label="Handed in">
            {items.map((item, at) => (
              <li key={at} title={item}>
                {item}
              </li>
            ))}
          </ul>
        </div>
      )}
    </div>
  );
}

function holdUpOf(game: LiveGame, { handedIn }: Seat): string | undefined {
  if (handedIn.isStuck) {
    const cause = handedIn.details.waits_because ?? "the site has not taken it up yet";
    return `The game has not begun, because ${cause}.`;
  }
  const cause = pauseOf(game);
  return cause && OUTLOOKS[cause];
}

/** A game whose process was killed is paused with no event to say so. */
export function pauseOf({ status, entries }: LiveGame): PauseCause | undefined {
  if (status !== "paused") return undefined;
  const last = entries.at(-1);
  return last?.type === "paused" ? last.cause : "interrupted";
}
