import type { Protocol } from "../../api/schema";
import { Card } from "../../ui/Card";
import { Verbatim } from "../../ui/Disclosure";

/** The files of a run's own protocols. The built-in ones are on the page of methodology. */
export function Protocols({ protocols }: { protocols: Protocol[] }) {
  return (
    <>
      {protocols
        .filter(({ built_in }) => !built_in)
        .map(({ name, text }) => (
          <Card key={name} title={`Protocol ${name}`}>
            <div class="padded">
              <Verbatim text={text ?? ""} />
            </div>
          </Card>
        ))}
    </>
  );
}
