import { Fragment } from "preact";
import { api } from "../../../api";
import type { Entry } from "../../../api/schema";
import { moveNumber } from "../../../chess/position";
import { InvalidMove, ReplyView } from "../../../conversation/Messages";
import { useResource } from "../../../hooks/useResource";
import { type Attempt, answerOf } from "../../../puzzles/lines";
import { Loaded } from "../../../ui/Loaded";

/** What the solver thought and wrote in each of its turns, which are the even plies. */
export function Reasoning({ attempt }: { attempt: Attempt }) {
  const { id, plies, call_count } = attempt;
  const own = Array.from({ length: Math.ceil(plies / 2) }, (_, at) => 2 * at + 2);
  const resource = useResource(`${id} ${plies} ${call_count}`, () =>
    Promise.all(own.map((ply) => api.turn(id, ply))),
  );
  const answer = answerOf(attempt);
  return (
    <Loaded resource={resource} isDetail>
      {(turns) =>
        turns.map(({ events }, at) => {
          const step = answer[2 * at];
          return (
            <Fragment key={at}>
              {step && turns.length > 1 && (
                <strong>
                  {moveNumber(step.before)} {step.after.san}
                </strong>
              )}
              {events.map((entry) => (
                <Said key={entry.seq} entry={entry} />
              ))}
            </Fragment>
          );
        })
      }
    </Loaded>
  );
}

/** A reply or a refusal of a move. Other events are left out. */
export function Said({ entry }: { entry: Entry }) {
  if (entry.type === "reply") return <ReplyView reply={entry} />;
  return entry.type === "invalid_move" ? <InvalidMove entry={entry} /> : null;
}
