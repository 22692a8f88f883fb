import { isAgainstModel } from "../game/opponent";
import type { LiveGame } from "../game/useGame";
import { Icon } from "../ui/Icon";

export function SealNotice({ game }: { game: LiveGame }) {
  if (!game.details.is_withheld || !isAgainstModel(game.details)) return null;
  return (
    <p class="seal">
      <Icon name="lock" />A person is playing, so the reasoning is sealed until the game ends.
    </p>
  );
}
