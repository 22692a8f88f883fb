import { useState } from "preact/hooks";
import { api } from "../api";
import type { Call } from "../api/schema";
import { dollars, duration, label, whole } from "../format";
import { useResource } from "../hooks/useResource";
import { Segments } from "../ui/Choices";
import { Dialog } from "../ui/Dialog";
import { Loaded } from "../ui/Loaded";
import { CallBody } from "./CallBody";

interface Props {
  game: string;
  /** All those of one turn, in order. */
  calls: number[];
  onClose(): void;
}

export function RawCallDialog({ game, calls, onClose }: Props) {
  const [id, setId] = useState(calls.at(-1) ?? 0);
  const resource = useResource(`call ${id}`, () => api.call(game, id));
  return (
    <Dialog title={`Call ${id}`} isWide onClose={onClose}>
      {calls.length > 1 && (
        <Segments
          label="The calls of this turn"
          value={String(id)}
          options={calls.map((call) => [String(call), String(call)])}
          onChange={(call) => setId(Number(call))}
        />
      )}
      <Loaded resource={resource} isDetail>
        {(call) => <CallView key={call.id} call={call} />}
      </Loaded>
    </Dialog>
  );
}

function CallView({ call }: { call: Call }) {
  const facts = [
    label(call.state),
    call.http_status && `HTTP ${call.http_status}`,
    duration(call.latency_ms),
    call.input_tokens != null && `${whole(call.input_tokens)} tokens in`,
    call.output_tokens != null && `${whole(call.output_tokens)} out`,
    call.cost_usd !== null && dollars(call.cost_usd),
    call.served_by,
  ];
  return (
    <>
      <div class="row">
        {facts.map((fact) =>
          fact ? (
            <span key={fact} class="tag">
              {fact}
            </span>
          ) : null,
        )}
      </div>
      {call.error && <p class="notice danger">{call.error}</p>}
      <div class="halves">
        <CallBody call={call.id} part="request" text={call.request} />
        <CallBody
          call={call.id}
          part="response"
          text={call.response}
          base64={call.response_base64}
        />
      </div>
    </>
  );
}
