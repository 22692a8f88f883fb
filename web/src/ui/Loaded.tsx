import type { ComponentChildren } from "preact";
import { isNotFound } from "../api/http";
import { capitalised } from "../format";
import type { Resource } from "../hooks/useResource";
import { to } from "../links";
import { Empty } from "./Empty";

interface Props<Data> {
  resource: Resource<Data>;
  children: (data: Data) => ComponentChildren;
  /** It is a detail of the page, so a failure takes one line. */
  isDetail?: boolean;
}

export function Loaded<Data>({ resource, children, isDetail }: Props<Data>) {
  const { data, error, reload } = resource;
  if (data !== undefined) return <>{children(data)}</>;
  if (error) return isDetail ? <Problem error={error} /> : <Failure error={error} retry={reload} />;
  return (
    <div class={isDetail ? "skeleton line" : "skeleton"} role="status">
      <span class="spoken">Loading</span>
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry(): void }) {
  return (
    <Empty title={isNotFound(error) ? "Not found" : "That did not work"}>
      <p role="alert">{sentence(error)}</p>
      {isNotFound(error) ? (
        <a class="button" href={to.lobby}>
          Back to the lobby
        </a>
      ) : (
        <button type="button" class="button" onClick={retry}>
          Try again
        </button>
      )}
    </Empty>
  );
}

export function Problem({ error }: { error?: Error }) {
  return error ? (
    <p class="notice danger" role="alert">
      {sentence(error)}
    </p>
  ) : null;
}

/** A reason may begin with a move or a spec, whose letter case matters. */
const sentence = ({ message }: Error) =>
  (/^[a-z]+ /.test(message) ? capitalised(message) : message).replace(/[^.?]$/, "$&.");
