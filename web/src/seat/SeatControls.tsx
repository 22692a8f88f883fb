import { play } from "../api/members";
import { isAgainstModel } from "../game/opponent";
import type { LiveGame } from "../game/useGame";
import { ConfirmButton } from "../ui/ConfirmButton";
import { firstClick } from "../ui/firstClick";
import { Problem } from "../ui/Loaded";
import { Allotment } from "./Allotment";
import { Line } from "./Line";
import type { Seat } from "./useSeat";
import { pauseOf, Waiting } from "./Waiting";
import "./seat.css";

interface Props {
  game: LiveGame;
  seat: Seat;
}

export function SeatControls({ game, seat }: Props) {
  const { id, has_chat } = game.details;
  const { action, handedIn } = seat;
  const isHeldUp = handedIn.isStuck || game.status === "paused";
  return (
    <section class="card seat-controls stack tight" aria-label="Your seat">
      <Problem error={action.error} />
      <Allotment details={handedIn.details} />
      <Waiting game={game} seat={seat} />
      <div class="row spread">
        <strong role="status">
          {seat.isOwnTurn ? "Your move" : isHeldUp ? "Waiting" : "Their move"}
        </strong>
        <div class="row">
          <DrawButton game={game} seat={seat} />
          <ConfirmButton
            label="Resign"
            question="Resign this game?"
            onConfirm={() => action.run(() => play.resign(id), "resign")}
          >
            It counts as a loss
            {isAgainstModel(game.details) &&
              ", and you can then read what your opponent was thinking"}
            .
          </ConfirmButton>
        </div>
      </div>
      <Line
        label="Type a move"
        hint="Type a move, like Nf3 or e2e4"
        verb="Move"
        action={action}
        send={seat.playTyped}
      />
      {has_chat && (
        <Line
          label="Chat"
          hint="Say something"
          verb="Send"
          obstacle={whyNoChat(game, seat)}
          action={action}
          send={(text) => play.say(id, text)}
        />
      )}
    </section>
  );
}

function DrawButton({ game, seat }: Props) {
  const { action, drawOffer, handedIn, side } = seat;
  const isOffered = drawOffer !== undefined && drawOffer !== side;
  if (!isOffered && !handedIn.details.your_seat?.can_offer_draw) return null;
  const isDone = drawOffer === side || handedIn.hasOffer;
  const [verb, done] = isOffered
    ? ["Accept the draw", "Draw accepted"]
    : ["Offer a draw", "Draw offered"];
  return (
    <button
      type="button"
      class={isOffered ? "button primary" : "button"}
      disabled={isDone}
      onClick={firstClick(() => action.run(() => play.draw(game.details.id), "draw"))}
    >
      {isDone ? done : verb}
    </button>
  );
}

function whyNoChat(game: LiveGame, { handedIn }: Seat): string | undefined {
  const pause = pauseOf(game);
  if (pause && pause !== "interrupted") return "You can chat again once the game goes on.";
  const isSpent = handedIn.details.your_seat?.messages_left === 0;
  return isSpent ? "You can say more after their next move." : undefined;
}
