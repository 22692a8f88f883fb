import { useId } from "preact/hooks";
import { firstClick } from "../../ui/firstClick";

/** Sends an admin's request, unless one of that name is under way, and shows what came of it. */
export type Act = (request: () => Promise<unknown>, name: string) => void;

interface Props {
  act: Act;
  request(): Promise<unknown>;
  isGrave?: boolean;
  children: string;
}

export function ActButton({ act, request, isGrave, children }: Props) {
  const name = useId();
  return (
    <button
      type="button"
      class={isGrave ? "button danger" : "button"}
      onClick={firstClick(() => act(request, name))}
    >
      {children}
    </button>
  );
}
