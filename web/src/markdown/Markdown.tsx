import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { classes } from "../ui/classes";
import { nodesOf } from "./nodes";
import { piecesOf } from "./pieces";
import "./markdown.css";

/** A long text that comes all at once is drawn over several frames. */
const FIRST_PIECES = 3;

export function Markdown({ text, class: className }: { text: string; class?: string }) {
  const pieces = useMemo(() => piecesOf(text), [text]);
  const [drawn, setDrawn] = useState(FIRST_PIECES);
  const isBehind = drawn <= pieces.length;
  useLayoutEffect(() => {
    if (!isBehind) return;
    const frame = requestAnimationFrame(() => setDrawn(drawn + 1));
    return () => cancelAnimationFrame(frame);
  }, [isBehind, drawn]);

  return (
    <div class={classes("markdown", className)}>
      {pieces.slice(0, drawn).map((piece, at) => (
        <Piece key={at} text={piece} />
      ))}
    </div>
  );
}

const Piece = ({ text }: { text: string }) => useMemo(() => <div>{nodesOf(text)}</div>, [text]);
