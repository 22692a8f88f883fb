/** The messages between a model and the harness, in a game or while it writes an engine. */

import type { ComponentChildren } from "preact";
import type { Delta, Reply } from "../api/schema";
import type { EntryOf } from "../api/types";
import { compact, duration } from "../format";
import { Disclosure, Verbatim } from "../ui/Disclosure";
import { indented } from "./json";
import { Words } from "./Words";
import "./messages.css";

/** More than fits on a line, so that it is the ellipsis that cuts it. */
const LONGEST_EXCERPT = 300;
const LONGEST_INLINE_CALL = 120;

/** A long text, folded to its beginning. */
export function Excerpt({ title, text }: { title: string; text: string }) {
  return (
    <Disclosure
      summary={
        <>
          <strong>{title}</strong> {text.slice(0, LONGEST_EXCERPT)}
        </>
      }
    >
      <Verbatim text={indented(text)} />
    </Disclosure>
  );
}

interface ReplyProps {
  /** A delta is all the words of a call that has no reply yet. */
  reply: Reply | Delta;
  isStreaming?: boolean;
  children?: ComponentChildren;
}

export function ReplyView({ reply, isStreaming, children }: ReplyProps) {
  return (
    <div class="reply">
      <Words reasoning={reply.reasoning} text={reply.text} isStreaming={isStreaming} />
      {"ms" in reply && <ReplyEnd reply={reply}>{children}</ReplyEnd>}
    </div>
  );
}

function ReplyEnd({ reply, children }: { reply: Reply; children: ComponentChildren }) {
  const facts = [
    reply.input_tokens != null && `${compact(reply.input_tokens)} in`,
    reply.output_tokens != null && `${compact(reply.output_tokens)} out`,
    duration(reply.ms),
    reply.served_by,
  ];
  return (
    <>
      {reply.truncated && <p class="notice warning">Cut off by the output limit, and not read.</p>}
      <div class="reply-footer">
        {reply.tool_calls?.map(({ id, name, arguments: written }) =>
          written.length > LONGEST_INLINE_CALL ? (
            <Excerpt key={id} title={name} text={written} />
          ) : (
            <code key={id} class="tool-call">
              {name}({written === "{}" ? "" : written})
            </code>
          ),
        )}
        <span class="reply-facts">
          {facts.filter(Boolean).join(" · ")} {children}
        </span>
      </div>
    </>
  );
}

export function InvalidMove({ entry }: { entry: EntryOf<"invalid_move"> }) {
  return (
    <p class="notice danger">
      <strong>Invalid move.</strong> {entry.reason}
      {!entry.reason.includes(entry.attempt) && ` It wrote: ${entry.attempt}`}
    </p>
  );
}
