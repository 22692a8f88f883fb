import { useState } from "preact/hooks";
import { play } from "../api/members";
import { readMove } from "../chess/notation";
import { isAgainstModel } from "../game/opponent";
import type { LiveGame } from "../game/useGame";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Problem } from "../ui/Loaded";
import type { Seat } from "./useSeat";
import "./seat.css";

const LONGEST_MESSAGE = 280;

export function SeatControls({ game, seat }: { game: LiveGame; seat: Seat }) {
  const { id, has_chat } = game.details;
  const { action, drawOffer, side } = seat;
  const isOffered = drawOffer !== undefined && drawOffer !== side;

  async function move(text: string) {
    if (!seat.isOwnTurn) throw new Error("it is not your turn");
    const read = readMove(seat.position.chess, text);
    // The server reads more notations, and says what is wrong with a move.
    if (read) seat.play(read);
    else await play.move(id, text, game.plies);
  }

  return (
    <section class="card seat-controls stack tight" aria-label="Your seat">
      <Problem error={action.error} />
      <div class="row spread">
        <strong role="status">{seat.isOwnTurn ? "Your move" : "Their move"}</strong>
        <div class="row">
          <button
            type="button"
            class={isOffered ? "button primary" : "button"}
            disabled={drawOffer === side}
            onClick={() => action.run(() => play.draw(id))}
          >
            {isOffered ? "Accept the draw" : drawOffer ? "Draw offered" : "Offer a draw"}
          </button>
          <ConfirmButton
            label="Resign"
            question="Resign this game?"
            onConfirm={() => action.run(() => play.resign(id))}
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
        seat={seat}
        send={move}
      />
      {has_chat && (
        <Line
          label="Chat"
          hint="Say something"
          verb="Send"
          seat={seat}
          send={(text) => play.say(id, text)}
        />
      )}
    </section>
  );
}

interface LineProps {
  label: string;
  hint: string;
  verb: string;
  seat: Seat;
  send(text: string): Promise<unknown>;
}

/** A line to type and send. What is refused stays in it, to be mended. */
function Line({ label, hint, verb, seat, send }: LineProps) {
  const [text, setText] = useState("");
  const onSubmit = (event: Event) => {
    event.preventDefault();
    if (text.trim()) seat.action.run(() => send(text.trim()).then(() => setText("")));
  };
  return (
    <form class="seat-line" onSubmit={onSubmit}>
      <input
        type="text"
        aria-label={label}
        placeholder={hint}
        value={text}
        maxLength={LONGEST_MESSAGE}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button type="submit" class="button">
        {verb}
      </button>
    </form>
  );
}
