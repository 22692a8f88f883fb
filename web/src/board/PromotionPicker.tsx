import type { Role } from "chessops/types";
import { h } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Side } from "../api/schema";
import { capitalised } from "../format";
import { IconButton } from "../ui/Icon";

const ROLES: Role[] = ["queen", "rook", "bishop", "knight"];

/** `onPick` gets no role if the move is taken back. */
export function PromotionPicker({ side, onPick }: { side: Side; onPick(role?: Role): void }) {
  const picker = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => picker.current?.querySelector("button")?.focus(), []);
  return (
    <div
      ref={picker}
      class="promotion"
      role="dialog"
      aria-label="Promote to"
      onKeyDown={(event) => event.key === "Escape" && onPick()}
    >
      {/* The pictures of the pieces apply only within Chessground's class. */}
      <div class="card cg-wrap">
        {ROLES.map((role) => (
          <button
            key={role}
            type="button"
            class="promotion-choice"
            aria-label={capitalised(role)}
            onClick={() => onPick(role)}
          >
            {h("piece", { class: `${role} ${side}` })}
          </button>
        ))}
        <IconButton icon="close" label="Take the move back" onClick={() => onPick()} />
      </div>
    </div>
  );
}
