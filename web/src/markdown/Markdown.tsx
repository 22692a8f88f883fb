import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { classes } from "../ui/classes";
import { nodesOf } from "./nodes";
import { type Piece, piecesOf } from "./pieces";
import "./markdown.css";

/** A long text that comes all at once is drawn over several frames. */
const FIRST_PIECES = 3;

export function Markdown({ text, class: className }: { text: string; class?: string }) {
  const pieces = usePieces(text);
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
        <PieceView key={at} text={piece.text} />
      ))}
    </div>
  );
}

function usePieces(text: string): Piece[] {
  const last = useRef({ text: "", pieces: [] as Piece[] });
  return useMemo(() => {
    const hasGrown = text.slice(0, last.current.text.length) === last.current.text;
    last.current = { text, pieces: piecesOf(text, hasGrown ? last.current.pieces : []) };
    return last.current.pieces;
  }, [text]);
}

const PieceView = ({ text }: { text: string }) => useMemo(() => <div>{nodesOf(text)}</div>, [text]);
