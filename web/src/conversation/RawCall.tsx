import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { api } from "../api";
import { dollars, duration, indented, label, whole } from "../format";
import { useResource } from "../hooks/useResource";
import { Dialog } from "../ui/Dialog";
import { Verbatim } from "../ui/Disclosure";
import { Loaded } from "../ui/Loaded";

/** Opens a call. The conversation owns the dialog, since a live turn folds while one reads. */
export const ShowCall = createContext<(call: number) => void>(() => {});

export function RawCallButton({ call }: { call: number }) {
  const show = useContext(ShowCall);
  return (
    <button type="button" class="raw-call" onClick={() => show(call)}>
      Raw call
    </button>
  );
}

interface Props {
  game: string;
  call: number;
  onClose(): void;
}

export function RawCallDialog({ game, call: id, onClose }: Props) {
  const resource = useResource(`call ${id}`, () => api.call(game, id));
  return (
    <Dialog title={`Call ${id}`} isWide onClose={onClose}>
      <Loaded resource={resource} isDetail>
        {(call) => (
          <>
            <div class="row">
              {[
                label(call.state),
                call.http_status && `HTTP ${call.http_status}`,
                duration(call.latency_ms),
                call.input_tokens != null && `${whole(call.input_tokens)} tokens in`,
                call.output_tokens != null && `${whole(call.output_tokens)} out`,
                call.cost_usd !== null && dollars(call.cost_usd),
                call.served_by,
              ].map((fact) =>
                fact ? (
                  <span key={fact} class="tag">
                    {fact}
                  </span>
                ) : null,
              )}
            </div>
            {call.error && <p class="notice danger">{call.error}</p>}
            <div class="halves">
              <div class="stack tight">
                <h3>Request</h3>
                <Verbatim text={indented(call.request)} />
              </div>
              <div class="stack tight">
                <h3>Response</h3>
                <Verbatim text={indented(call.response)} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
