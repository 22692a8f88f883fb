const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;

/**
 * Indents JSON, and leaves any other text as it is. Only the space between tokens changes: parsed
 * and printed again, `1.0` would become `1`, and a long number another number.
 */
export function indented(text: string): string {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const newLine = (deeper: number) => {
    depth += deeper;
    return `\n${"  ".repeat(depth)}`;
  };
  const spaced = (token: string) => {
    if (token === "{" || token === "[") return token + newLine(1);
    if (token === "}" || token === "]") return newLine(-1) + token;
    if (token === ",") return token + newLine(0);
    return token === ":" ? ": " : token;
  };
  return (text.match(TOKEN) ?? []).map(spaced).join("");
}
