/** Markdown as Preact nodes. No string is ever read as HTML, and nothing is linked or fetched. */

import { Marked, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren } from "preact";

/** What is nested deeper is shown as it was written. */
const DEEPEST = 12;
const CHESS_PIECE = /([♔-♟])/;

const unread = () => undefined;
/** With these rules off, tags, links and images stay the text that they were written as. */
const reader = new Marked({
  tokenizer: {
    html: unread,
    tag: unread,
    def: unread,
    link: unread,
    reflink: unread,
    autolink: unread,
    url: unread,
    // A line of dashes under a line of text is more often the edge of a board than a heading.
    lheading: unread,
  },
});

export function nodesOf(markdown: string): ComponentChildren {
  try {
    return all(reader.lexer(markdown), 0);
  } catch {
    // Thousands of nested quotes overflow the stack.
    return <p>{markdown}</p>;
  }
}

const all = (tokens: Token[], depth: number): ComponentChildren[] =>
  tokens.map((token) => (depth < DEEPEST ? one(token as MarkedToken, depth + 1) : token.raw));

function one(token: MarkedToken, depth: number): ComponentChildren {
  const inner = "tokens" in token && token.tokens && all(token.tokens, depth);
  switch (token.type) {
    case "space":
      return null;
    case "text":
      return inner || token.text;
    case "escape":
      return token.text;
    case "paragraph":
      return <p>{inner}</p>;
    case "heading":
      // A model's headings are no part of the page's outline.
      return <p class={token.depth > 2 ? "subtitle" : "title"}>{inner}</p>;
    case "strong":
      return <strong>{inner}</strong>;
    case "em":
      return <em>{inner}</em>;
    case "del":
      return <del>{inner}</del>;
    case "codespan":
      return <code>{token.text}</code>;
    case "blockquote":
      return <blockquote>{inner}</blockquote>;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "code":
      return fenced(token.text);
    case "list":
      return list(token, depth);
    case "table":
      return table(token, depth);
    default:
      return token.raw;
  }
}

/** Few fonts of one width have the chess pieces, so each is held to one column. */
const fenced = (text: string) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
  <pre tabIndex={0}>
    {text.split(CHESS_PIECE).map((part, at) => (at % 2 ? <span key={at}>{part}</span> : part))}
  </pre>
);

/** An item keeps the number that it was written with, which may be that of a move. */
function list({ ordered, items }: Tokens.List, depth: number) {
  const List = ordered ? "ol" : "ul";
  return (
    <List>
      {items.map(({ raw, tokens }, at) => (
        <li key={at} value={ordered ? Number.parseInt(raw, 10) : undefined}>
          {all(tokens, depth)}
        </li>
      ))}
    </List>
  );
}

function table({ header, rows }: Tokens.Table, depth: number) {
  const row = (cells: Tokens.TableCell[], Cell: "th" | "td") => (
    <tr>
      {cells.map(({ tokens }, at) => (
        <Cell key={at}>{all(tokens, depth)}</Cell>
      ))}
    </tr>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <table tabIndex={0}>
      <thead>{row(header, "th")}</thead>
      <tbody>{rows.map((cells) => row(cells, "td"))}</tbody>
    </table>
  );
}
