import type { Generation, RunLine, Step, Verdict } from "../../api/schema";
import { Excerpt, ReplyView } from "../../conversation/Messages";
import { count, dollars } from "../../format";
import { Card, Nothing } from "../../ui/Card";
import { Disclosure, Verbatim } from "../../ui/Disclosure";

/** An engine that a model wrote: its source, and how it came about. */
export function Making({ run, generation }: { run: RunLine; generation: Generation }) {
  const { verdict, sources, transcript } = generation;
  return (
    <>
      <Card title="Source" aside={verdict && <Checks verdict={verdict} />}>
        {sources.length === 0 ? (
          <Nothing>No file has been written.</Nothing>
        ) : (
          <div class="padded stack tight">
            {verdict?.problem && <p class="notice danger">{verdict.problem}</p>}
            {sources.map(({ path, text }) => (
              <Disclosure
                key={path}
                summary={
                  <>
                    <strong>{path}</strong> {count(text.trimEnd().split("\n").length, "line")}
                  </>
                }
              >
                <Verbatim text={text} />
              </Disclosure>
            ))}
          </div>
        )}
      </Card>
      <Card
        title="Its making"
        aside={
          <span class="muted">
            {count(run.call_count, "call")}, {dollars(run.cost_usd)}
          </span>
        }
      >
        <div class="padded stack tight">
          {transcript.map((step, at) => (
            <StepView key={at} step={step} />
          ))}
        </div>
      </Card>
    </>
  );
}

function Checks({ verdict }: { verdict: Verdict }) {
  const checks = [
    [verdict.compile_ok, "Compiles", "Does not compile"],
    [verdict.handshake_ok, "Speaks UCI", "No UCI"],
    [verdict.legal_move_ok, "Moves legally", "No legal move"],
  ] as const;
  return (
    <span class="row">
      {checks.map(([passed, good, bad]) => (
        <span key={good} class={passed ? "tag good" : "tag danger"}>
          {passed ? good : bad}
        </span>
      ))}
    </span>
  );
}

function StepView({ step }: { step: Step }) {
  switch (step.type) {
    case "instructions":
      return <Excerpt title="Instructions" text={step.text} />;
    case "prompt":
      return <Excerpt title="Prompt" text={step.text} />;
    case "reply":
      return <ReplyView reply={step} />;
    case "tool_result":
      return <Excerpt title={step.is_error ? "Tool error" : "Result"} text={step.text} />;
    case "end":
      return null;
  }
}
