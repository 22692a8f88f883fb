import { useState } from "preact/hooks";
import { api } from "../../api";
import type { LiveGame } from "../../game/useGame";
import { to } from "../../links";
import { Icon, IconButton } from "../../ui/Icon";
import type { Scrubber } from "./useScrubber";
import { useShortcuts } from "./useShortcuts";

interface Props {
  game: LiveGame;
  scrubber: Scrubber;
  onFlip(): void;
}

export function Toolbar({ game, scrubber, onFlip }: Props) {
  const { id } = game.details;
  const { ply, isFollowing, goTo, step } = scrubber;
  const [copiedPly, setCopiedPly] = useState<number>();

  const [first, last] = [() => goTo(0), () => goTo(game.plies)];
  const [previous, next] = [() => step(-1), () => step(1)];
  useShortcuts({ Home: first, End: last, ArrowLeft: previous, ArrowRight: next, f: onFlip });

  const copyLink = () => {
    const link = `${location.origin}${to.game(id)}?ply=${ply}`;
    // Only a secure page has a clipboard.
    if (isSecureContext) navigator.clipboard.writeText(link).then(() => setCopiedPly(ply));
    else prompt("A link to this position", link);
  };

  return (
    <div class="toolbar">
      <IconButton icon="flip" label="Flip the board (F)" onClick={onFlip} />
      <div class="toolbar-steps">
        <IconButton icon="first" label="Start (Home)" onClick={first} isIdle={ply === 0} />
        <IconButton icon="previous" label="Back (←)" onClick={previous} isIdle={ply === 0} />
        <span title="Plies">
          {ply} / {game.plies}
        </span>
        <IconButton icon="next" label="Forward (→)" onClick={next} isIdle={isFollowing} />
        <IconButton icon="last" label="Latest (End)" onClick={last} isIdle={isFollowing} />
      </div>
      <IconButton
        icon={copiedPly === ply ? "check" : "link"}
        label={copiedPly === ply ? "Copied" : "Copy a link to this position"}
        onClick={copyLink}
      />
      <a
        class="button bare"
        href={api.pgnAddress(id)}
        download={`game-${id}.pgn`}
        title="Download the PGN"
        aria-label="Download the PGN"
      >
        <Icon name="download" />
      </a>
    </div>
  );
}
