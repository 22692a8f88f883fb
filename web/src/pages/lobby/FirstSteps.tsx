import { Empty } from "../../ui/Empty";

const COMMANDS = `# Scripted games, with no key
plyground serve --demo

# One game in this database
plyground play --scripted

# A rating for a real model
plyground rate --model openai/gpt-6-luna --budget 10`;

export function FirstSteps() {
  return (
    <Empty title="No games yet">
      <p>Games show up here as soon as they start, from any process that uses this database.</p>
      <pre>{COMMANDS}</pre>
    </Empty>
  );
}
