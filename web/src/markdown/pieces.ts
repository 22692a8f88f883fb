/**
 * A long text is read in pieces, so that more words at its end cost one piece's work and not the
 * whole text's. Where a piece ends depends only on the text up to the line after it.
 */

/** From this length a piece ends before the next block. */
const USUAL = 2_000;
/** At this length it ends in any case, within a list, a fence or a line if it must. */
const LONGEST = 6_000;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;

export function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  let [start, end] = [0, 0];
  let [fence, reopened] = ["", ""];
  let followsBlank = false;

  for (const line of linesOf(text)) {
    const beginsBlock = followsBlank && !fence && /^\S/.test(line);
    if (end > start && (beginsBlock ? end - start >= USUAL : end - start + line.length > LONGEST)) {
      pieces.push(reopened + text.slice(start, end));
      [start, reopened] = [end, fence && `${fence}\n`];
    }
    const mark = line.match(FENCE)?.[1];
    if (mark && !fence) fence = mark;
    else if (mark?.startsWith(fence) && line.trim() === mark) fence = "";
    followsBlank = line.trim() === "";
    end += line.length;
  }
  return [...pieces, reopened + text.slice(start)];
}

/** Each with its line break. One that is too long comes in parts, cut after a space if it has one. */
function* linesOf(text: string): Generator<string> {
  for (let at = 0; at < text.length; ) {
    const rest = text.slice(at, at + LONGEST);
    const length =
      rest.indexOf("\n") + 1 ||
      (rest.length === LONGEST && rest.lastIndexOf(" ") + 1) ||
      rest.length;
    yield rest.slice(0, length);
    at += length;
  }
}
