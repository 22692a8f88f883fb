/** What a long-winded model thinks. */

export const DIAGRAM = [
  "8 r n b q k b n r",
  "7 p p p p p p p p",
  "6 . . . . . . . .",
  "1 ♖ ♘ ♗ ♕ ♔ ♗ ♘ ♖",
].join("\n");

const candidate = (number) => `### Candidate ${number}

What about **Nf3**? It develops a piece and keeps \`e5\` under watch, but I should look at every
check and capture before I trust it, since the *last* game was lost to one that I did not see.

- The knight can be driven away, which costs a tempo.
- The king is still in the centre, so no file may open yet.

`;

/** Markdown of about so many words, with a board in a fence and `conclusion` as its last line. */
export function essay(conclusion, words = 1_500) {
  const length = Math.ceil(words / candidate(1).split(/\s+/).length);
  const candidates = Array.from({ length }, (_, at) => candidate(at + 1)).join("");
  return `## The position\n\n\`\`\`\n${DIAGRAM}\n\`\`\`\n\n${candidates}## Conclusion\n\n${conclusion}`;
}
