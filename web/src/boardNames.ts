/** A leaderboard's name is its protocol's, and then what else sets its games apart. */

type Words = [title: string, meaning: string];

const KINDS = new Map<string, Words>([
  [
    "board",
    [
      "Diagram and legal moves",
      "Each turn, the model is shown a diagram of the position, its FEN, the moves so far and the legal moves.",
    ],
  ],
  [
    "fen",
    [
      "FEN and moves",
      "Each turn, the model is shown the FEN and the moves so far, but not the legal moves.",
    ],
  ],
  ["pgn", ["Moves only", "Each turn, the model is shown only the moves so far, as PGN."]],
  [
    "conversation",
    [
      "Moves in a conversation",
      "In one conversation, the model is shown each move of its opponent’s and the PGN.",
    ],
  ],
  [
    "image",
    [
      "Picture of the board",
      "In one conversation, the model is shown a picture of the board and the PGN each turn.",
    ],
  ],
  [
    "completion",
    ["PGN to continue", "A base model is given the PGN to continue, and no instructions."],
  ],
  [
    "tools",
    [
      "Tool calls",
      "The model is told its opponent’s move, and calls tools to look at the board and to play.",
    ],
  ],
  ["engines", ["Engines", "No model moves in these games: they are between engines and bots."]],
  ["imported", ["Imported games", "These games were played elsewhere, and imported as PGN."]],
]);

export const PROGRAM_WARNING =
  "A program might consult a chess engine, so its results say nothing sure about a model.";

const SUFFIXES: [RegExp, Words][] = [
  [/-cmd(?=-|$)/, ["programs", "Programs take the model’s place."]],
  [/-chess960(?=-|$)/, ["Chess960", "The games are of Chess960."]],
  [/-book-([^-]+)/, ["own openings", "They begin from the operator’s own openings."]],
  [/-scripted$/, ["stand-in", "The stand-in is a script, and is rated apart from real models."]],
];

const protocolOf = (name: string) =>
  SUFFIXES.reduce((rest, [suffix]) => rest.replace(suffix, ""), name);

/** Whether its protocol is a file that the operator wrote. */
export const hasOwnProtocol = (name: string) => !KINDS.has(protocolOf(name));

/** Whether a contestant is a program in a model's seat. */
export const isProgram = (contestant: string) => contestant.startsWith("cmd:");

export function boardTitle(name: string): string {
  const protocol = protocolOf(name);
  const more = SUFFIXES.flatMap(([suffix, [title]]) => {
    const found = name.match(suffix);
    return found ? [title, found[1]].join(" ").trim() : [];
  });
  return [KINDS.get(protocol)?.[0] ?? `Protocol ${protocol}`, ...more].join(" · ");
}

/** What its players were shown, in a sentence or two. */
export function boardMeaning(name: string): string {
  const shown =
    KINDS.get(protocolOf(name))?.[1] ?? "The model is asked by a protocol that the operator wrote.";
  const more = SUFFIXES.filter(([suffix]) => suffix.test(name)).map(([, [, meaning]]) => meaning);
  return [shown, ...more].filter(Boolean).join(" ");
}
