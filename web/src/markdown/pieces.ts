/**
 * A long text is read in pieces, so that more words at its end cost one piece's work and not the
 * whole text's. Where a piece ends depends only on the text up to the line after it.
 */

/** From this length a piece ends before the next block. */
const USUAL = 2_000;
/** At this length it ends in any case, within a list, a fence or a line if it must. */
const LONGEST = 6_000;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;

export interface Piece {
  text: string;
  /** Where it begins in the whole text. */
  start: number;
  /** The fence that is open there, if any. */
  fence: string;
}

/** `known` are the pieces of a text that this one begins with. Only its end is read again. */
export function piecesOf(text: string, known: Piece[] = []): Piece[] {
  // The last piece may begin with a line that was not whole, so the one before it can change too.
  const pieces = known.slice(0, -2);
  let { start, fence } = known.at(-2) ?? { start: 0, fence: "" };
  let [end, reopened] = [start, fence];
  let followsBlank = false;
  const piece = () => ({
    text: (reopened && `${reopened}\n`) + text.slice(start, end),
    start,
    fence: reopened,
  });

  for (const line of linesOf(text, start)) {
    const beginsBlock = followsBlank && !fence && /^\S/.test(line);
    if (end > start && (beginsBlock ? end - start >= USUAL : end - start + line.length > LONGEST)) {
      pieces.push(piece());
      [start, reopened] = [end, fence];
    }
    const mark = line.match(FENCE)?.[1];
    if (mark && !fence) fence = mark;
    else if (mark?.startsWith(fence) && line.trim() === mark) fence = "";
    followsBlank = line.trim() === "";
    end += line.length;
  }
  return [...pieces, piece()];
}

/** Each with its line break. One that is too long comes in parts, cut after a space if it has one. */
function* linesOf(text: string, from: number): Generator<string> {
  for (let at = from; at < text.length; ) {
    const rest = text.slice(at, at + LONGEST);
    const length =
      rest.indexOf("\n") + 1 ||
      (rest.length === LONGEST && rest.lastIndexOf(" ") + 1) ||
      rest.length;
    yield rest.slice(0, length);
    at += length;
  }
}
