/** A shorter stem saves too little room to be worth cutting. */
const SHORTEST_STEM = 10;
/** Of a revision, the value is enough. */
const FIRST_OPTION = /[\s,(]+(?!revision=)[\w.]+=|(?<=,revision=)/;
const LAST_WORD = /[^\s,(/:-]*$/;

/**
 * A name as a stem, which may be cut, and the mark that tells it from its like. The mark begins at
 * the first word in which it differs from `other`, or else at its options, as in `effort=high`.
 */
export function splitName(name: string, other = ""): [stem: string, mark: string] {
  const differsAt = name.split("").findIndex((letter, at) => letter !== other[at]);
  const shared = name.slice(0, Math.max(0, differsAt)).search(LAST_WORD);
  const cut = [shared, name.search(FIRST_OPTION)].find((at) => at >= SHORTEST_STEM) ?? 0;
  return [name.slice(0, cut), name.slice(cut)];
}
