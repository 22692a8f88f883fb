/** Sends an admin's request, and then shows what came of it. */
export type Act = (request: () => Promise<unknown>) => void;

interface Props {
  act: Act;
  request(): Promise<unknown>;
  isGrave?: boolean;
  children: string;
}

export function ActButton({ act, request, isGrave, children }: Props) {
  return (
    <button type="button" class={isGrave ? "button danger" : "button"} onClick={() => act(request)}>
      {children}
    </button>
  );
}
