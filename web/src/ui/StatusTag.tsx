import type { GameStatus, RunStatus } from "../api/schema";

const TAGS = {
  running: ["live", "Live"],
  queued: ["", "Queued"],
  paused: ["warning", "Paused"],
  finished: ["", "Finished"],
  abandoned: ["", "Unscored"],
};

export function StatusTag({ status }: { status: GameStatus | RunStatus }) {
  const [tone, name] = TAGS[status];
  return <span class={`tag ${tone}`}>{name}</span>;
}
