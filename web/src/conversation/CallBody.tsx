import { useEffect, useMemo, useState } from "preact/hooks";
import { whole } from "../format";
import { Verbatim } from "../ui/Disclosure";
import { Icon, IconButton } from "../ui/Icon";
import { indented } from "./json";

/** The stream of a long thought has megabytes, which would freeze the page. */
const MOST_SHOWN = 100_000;

interface Props {
  call: number;
  part: "request" | "response";
  text: string;
  /** The exact bytes, if they are not UTF-8. */
  base64?: string | null;
}

/** A call's request or response: indented to be read, and exact when copied or downloaded. */
export function CallBody({ call, part, text, base64 }: Props) {
  const shown = useMemo(() => indented(text), [text]);
  const [isCopied, setCopied] = useState(false);
  const file = useMemo(() => {
    const bytes = base64 && Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    return URL.createObjectURL(new Blob([bytes || text], { type: "application/octet-stream" }));
  }, [text, base64]);
  useEffect(() => () => URL.revokeObjectURL(file), [file]);

  return (
    <div class="stack tight">
      <div class="row call-part">
        <h3>{part}</h3>
        {/* Only a secure page has a clipboard. */}
        {isSecureContext && (
          <IconButton
            icon={isCopied ? "check" : "copy"}
            label={isCopied ? "Copied" : `Copy the ${part}`}
            onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
          />
        )}
        <a
          class="button bare"
          href={file}
          download={`call-${call}-${part}.${text.startsWith("{") ? "json" : "txt"}`}
          title={`Download the ${part}`}
          aria-label={`Download the ${part}`}
        >
          <Icon name="download" />
        </a>
      </div>
      <Verbatim text={shown.slice(0, MOST_SHOWN)} />
      {shown.length > MOST_SHOWN && (
        <p class="muted small">
          These are the first {whole(MOST_SHOWN)} characters. A copy or a download has them all.
        </p>
      )}
    </div>
  );
}
