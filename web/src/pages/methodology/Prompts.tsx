import { useState } from "preact/hooks";
import type { Prompt } from "../../api/schema";
import { boardTitle } from "../../boardNames";
import { Card } from "../../ui/Card";
import { Segments } from "../../ui/Choices";
import { Verbatim } from "../../ui/Disclosure";

const SUMMARIES: Record<string, string> = {
  board: "Each turn stands alone, and gives the position, the moves so far and the legal moves.",
  fen: "Each turn stands alone, and gives the FEN and the moves so far, but no legal moves.",
  pgn: "Each turn stands alone, and gives only the PGN.",
  conversation: "One conversation lasts the game. Each turn adds the opponent’s move and the PGN.",
  image: "As in a conversation, with a picture of the board each turn.",
  completion: "A base model is given the PGN to continue, and no instructions.",
  tools: "The model hears its opponent’s move, and calls tools to look at the board and to play.",
  generate: "Here the model plays no game. It writes an engine, which then competes.",
};

export function Prompts({ prompts }: { prompts: Prompt[] }) {
  const [protocol, setProtocol] = useState(prompts[0]?.protocol ?? "");
  const shown = prompts.find((prompt) => prompt.protocol === protocol);
  return (
    <Card title="The exact prompts">
      <div class="article">
        <p>
          A protocol is one way of asking for a move. Its major version is its <strong>era</strong>,
          which rises with any change that could move results. Ratings compare neither across
          protocols nor across eras. This is what White is sent first.
        </p>
        <Segments
          label="Protocol"
          value={protocol}
          options={prompts.map(({ protocol: name }) => [
            name,
            name === "generate" ? "Writing an engine" : boardTitle(name),
          ])}
          onChange={setProtocol}
        />
        {shown && (
          <>
            <p>
              <code>{protocol}</code>: {SUMMARIES[protocol]}{" "}
              <span class="tag">Version {shown.version}</span>
            </p>
            {shown.system && <h3>Instructions</h3>}
            {shown.system && <Verbatim text={shown.system} />}
            <h3>First message</h3>
            <Verbatim text={shown.first_message} />
            {shown.tools.length > 0 && (
              <>
                <h3>Tools</h3>
                <ul>
                  {shown.tools.map(({ name, description }) => (
                    <li key={name}>
                      <code>{name}</code> {description}
                    </li>
                  ))}
                </ul>
              </>
            )}
          </>
        )}
      </div>
    </Card>
  );
}
