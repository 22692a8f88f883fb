import type { GameStatus, RunStatus } from "../api/schema";

const TAGS = {
  running: ["live", "Live"],
  queued: ["", "Queued"],
  paused: ["warning", "Paused"],
  finished: ["", "Finished"],
  failed: ["danger", "Failed"],
  abandoned: ["", "Unscored"],
};

export function StatusTag({ status }: { status: GameStatus | RunStatus | "failed" }) {
  const [tone, name] = TAGS[status];
  return <span class={`tag ${tone}`}>{name}</span>;
}
