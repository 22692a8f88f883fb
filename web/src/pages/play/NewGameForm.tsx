import { useState } from "preact/hooks";
import { play } from "../../api/members";
import type { Account, Opponents, Side } from "../../api/schema";
import type { NewGame } from "../../api/types";
import { MiniBoard } from "../../board/MiniBoard";
import { positionAt, readFen } from "../../chess/position";
import { useAction } from "../../hooks/useAction";
import { to } from "../../links";
import { navigate, useRoute } from "../../shell/router";
import { Card } from "../../ui/Card";
import { Segments } from "../../ui/Choices";
import { Problem } from "../../ui/Loaded";
import { Allowance } from "./Allowance";
import { firstChoice, isPaid, specOf } from "./choice";
import { PlayerPicker } from "./PlayerPicker";
import { recall, remember } from "./rematch";
import "./play.css";

const MODES = [
  ["play", "I play"],
  ["watch", "Two others play"],
] as const;
const COLOURS = [
  ["white", "White"],
  ["random", "Random"],
  ["black", "Black"],
] as const;
const CLOCKS = [
  ["", "None"],
  ["180000+2000", "3+2"],
  ["300000+3000", "5+3"],
  ["600000+5000", "10+5"],
  ["1800000+0", "30+0"],
] as const;

export function NewGameForm({ offer, user }: { offer: Opponents; user: Account }) {
  const isAdmin = user.is_admin;
  const { query } = useRoute();
  const [mode, setMode] = useState<"play" | "watch">("play");
  const [first, setFirst] = useState(() => recall(query.get("again"), offer, isAdmin));
  const [second, setSecond] = useState(firstChoice(offer, isAdmin));
  const [colour, setColour] = useState<Side | "random">("white");
  const [clock, setClock] = useState("");
  const [fen, setFen] = useState("");
  const [chatIn, setChatIn] = useState({ play: true, watch: false });
  const action = useAction(undefined, JSON.stringify([mode, first, second, clock, fen]));

  const isPlaying = mode === "play";
  const chat = chatIn[mode];
  const canChat = first.kind === "model" || (!isPlaying && second.kind === "model");
  const chosen = isPlaying ? [first] : [first, second];
  const lacksModel = chosen.some(({ kind, model }) => kind === "model" && !model);
  const isFenWrong = fen.trim() !== "" && !readFen(fen.trim());

  function seats(): Pick<NewGame, "white" | "black" | "clock"> {
    if (!isPlaying) return { white: specOf(first), black: specOf(second) };
    const hasWhite = colour === "random" ? Math.random() < 0.5 : colour === "white";
    const [white, black] = hasWhite ? ["human", specOf(first)] : [specOf(first), "human"];
    return { white, black, clock: clock || null };
  }

  function start(event: Event) {
    event.preventDefault();
    const game = { ...seats(), fen: fen.trim() || null, chat: canChat && chat };
    action.run(async () => {
      const { id } = await play.start(game);
      if (isPlaying) remember(id, first);
      navigate(to.game(id));
    });
  }

  return (
    <form class="stack" onSubmit={start}>
      <Segments label="Who plays" value={mode} options={MODES} onChange={setMode} />
      <PlayerPicker
        title={isPlaying ? "Your opponent" : "White"}
        offer={offer}
        isAdmin={isAdmin}
        choice={first}
        onChange={setFirst}
      />
      {!isPlaying && (
        <PlayerPicker
          title="Black"
          offer={offer}
          isAdmin={isAdmin}
          choice={second}
          onChange={setSecond}
        />
      )}
      <Card title="The game">
        <div class="padded game-settings">
          <div class="stack">
            {isPlaying && (
              <div class="row settings-row">
                <Segments
                  label="Your colour"
                  value={colour}
                  options={COLOURS}
                  onChange={setColour}
                />
                <Segments<string>
                  label="Your clock"
                  value={clock}
                  options={CLOCKS}
                  onChange={setClock}
                />
              </div>
            )}
            <label class="field">
              <span>Start position</span>
              <input
                type="text"
                placeholder="The usual one, or paste a FEN"
                value={fen}
                spellcheck={false}
                aria-invalid={isFenWrong}
                onInput={(event) => setFen(event.currentTarget.value)}
              />
            </label>
            {isFenWrong && <p class="notice warning">That is not the FEN of a legal position.</p>}
            {canChat && (
              <label class="row">
                <input
                  type="checkbox"
                  checked={chat}
                  onChange={() => setChatIn({ ...chatIn, [mode]: !chat })}
                />
                Allow chat
              </label>
            )}
            {canChat && chat && !isPlaying && (
              <p class="notice" role="status">
                With chat, the game will be unranked.
              </p>
            )}
          </div>
          <MiniBoard
            position={positionAt(fen.trim())}
            orientation={isPlaying && colour === "black" ? "black" : "white"}
          />
        </div>
      </Card>
      <Allowance user={user} isPaid={chosen.some((choice) => isPaid(choice, offer))} />
      <Problem error={action.error} />
      <button type="submit" class="button primary start" disabled={action.isBusy || lacksModel}>
        Start the game
      </button>
    </form>
  );
}
