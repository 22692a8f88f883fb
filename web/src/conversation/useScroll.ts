import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

/** Scroll positions are rounded, and so are not equal when they should be. */
const SLACK_PX = 3;
/** What is shown above the head of a turn. */
const LEAD_PX = 32;
/** How long the end of a finished thought stays in view, however fast the next one comes. */
const LINGER_MS = 3_000;

/** Where the view belongs: at the head of a turn, or at the newest words. */
export type Aim = { head: number } | { lastThought: number };

interface Reader {
  /** They have left the newest words, to read something else. */
  onLeave(): void;
  /** They have scrolled down to the very end. */
  onReturn(): void;
}

/**
 * Keeps a list of turns at its aim while words stream in and turns load, until the reader moves it.
 * Then it stays wherever they put it, until there is another `aim`.
 */
export function useScroll(aim: Aim | undefined, reader: Reader) {
  const frame = useRef<HTMLDivElement>(null);
  const view = useRef({ top: 0, thought: -1, lingersUntil: 0 }).current;
  const hold = useMemo(() => ({ isReaders: !aim }), [aim]);
  const follows = !!aim && "lastThought" in aim;

  const leave = () => {
    hold.isReaders = true;
    reader.onLeave();
  };

  /** Any change of place that is neither ours nor forced by a shorter list is the reader's. */
  const noticeReader = (box: HTMLElement) => {
    const end = box.scrollHeight - box.clientHeight;
    const moved = box.scrollTop - Math.min(view.top, end);
    if (Math.abs(moved) < SLACK_PX) return;
    view.top = box.scrollTop;
    view.lingersUntil = 0;
    if (moved > 0 && end - box.scrollTop < SLACK_PX && !aim) reader.onReturn();
    else if (moved < 0 || !follows) leave();
  };

  const targetOf = (box: HTMLElement, wanted: Aim) => {
    const turnAt = (ply: number) => box.querySelector<HTMLElement>(`[data-ply="${ply}"]`);
    if ("head" in wanted) return (turnAt(wanted.head)?.offsetTop ?? 0) - LEAD_PX;
    const thought = Date.now() < view.lingersUntil && turnAt(wanted.lastThought);
    if (!thought) return box.scrollHeight;
    return thought.offsetTop + thought.offsetHeight - 0.6 * box.clientHeight;
  };

  const place = (box: HTMLElement) => {
    if (aim && !hold.isReaders) box.scrollTop = targetOf(box, aim);
    view.top = box.scrollTop;
  };

  useLayoutEffect(() => {
    const box = frame.current;
    if (!box?.firstElementChild) return;
    const thought = aim && "lastThought" in aim ? aim.lastThought : -1;
    const isNewThought = view.thought >= 0 && thought > view.thought;
    Object.assign(view, { thought, lingersUntil: isNewThought ? Date.now() + LINGER_MS : 0 });
    place(box);

    const update = () => {
      noticeReader(box);
      place(box);
    };
    const timer = isNewThought ? setTimeout(update, LINGER_MS + 1) : undefined;
    // Turns load, and long texts are drawn, without the list's owner hearing of it.
    const observer = new ResizeObserver(update);
    observer.observe(box);
    observer.observe(box.firstElementChild);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, [aim]);

  return {
    ref: frame,
    onScroll: ({ currentTarget }: { currentTarget: HTMLElement }) => noticeReader(currentTarget),
    onToggleCapture: leave,
  };
}
