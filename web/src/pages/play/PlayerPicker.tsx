import type { Opponents } from "../../api/schema";
import { label, rating } from "../../format";
import { Card } from "../../ui/Card";
import { Segments, Select } from "../../ui/Choices";
import type { Choice } from "./choice";
import { ModelList } from "./ModelList";

const EFFORTS = ["low", "medium", "high"];
const STOCKFISH_RATINGS = ["1350", "1500", "1750", "2000", "2250", "2500", "2850"];

interface Props {
  title: string;
  offer: Opponents;
  isAdmin: boolean;
  choice: Choice;
  onChange(choice: Choice): void;
}

export function PlayerPicker({ title, offer, isAdmin, choice, onChange }: Props) {
  const { models, bots, personas, has_stockfish } = offer;
  const kinds: [Choice["kind"], string, isOffered: boolean][] = [
    ["model", "Model", models.length > 0],
    ["bot", "Ladder bot", bots.length > 0],
    ["stockfish", "Stockfish", has_stockfish],
  ];
  const change = (part: Partial<Choice>) => onChange({ ...choice, ...part });
  const optional = (none: string, values: string[]) =>
    ["", ...values].map((value) => [value, label(value) || none] as const);

  return (
    <Card title={title}>
      <div class="padded stack">
        <Segments
          label="Kind"
          value={choice.kind}
          options={kinds.filter(([, , isOffered]) => isOffered).map(([kind, name]) => [kind, name])}
          onChange={(kind) => change({ kind })}
        />
        {choice.kind === "model" && (
          <>
            <ModelList
              models={models}
              isAdmin={isAdmin}
              value={choice.model}
              onChange={(model) => change({ model, effort: "" })}
            />
            <div class="fields">
              <Select
                label="Persona"
                value={choice.persona}
                options={optional("None", personas)}
                onChange={(persona) => change({ persona })}
              />
              {models.find(({ spec }) => spec === choice.model)?.reasoning && (
                <Select
                  label="Reasoning effort"
                  value={choice.effort}
                  options={optional("The model’s own", EFFORTS)}
                  onChange={(effort) => change({ effort })}
                />
              )}
            </div>
          </>
        )}
        {choice.kind === "bot" && (
          <Segments
            label="Rating"
            value={choice.bot}
            options={bots.map(({ spec, elo }) => [spec, rating(elo)])}
            onChange={(bot) => change({ bot })}
          />
        )}
        {choice.kind === "stockfish" && (
          <Segments
            label="Rating"
            value={choice.elo}
            options={optional("Full strength", STOCKFISH_RATINGS)}
            onChange={(elo) => change({ elo })}
          />
        )}
      </div>
    </Card>
  );
}
