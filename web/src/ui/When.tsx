import { ago, UNKNOWN } from "../format";

export function When({ at }: { at: string | null }) {
  if (!at) return <>{UNKNOWN}</>;
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {ago(at)}
    </time>
  );
}
