const STROKES = {
  first: "M6 5v14M18 5l-8 7 8 7",
  previous: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  last: "M18 5v14M6 5l8 7-8 7",
  flip: "M8 20V5M4 9l4-4 4 4M16 4v15M12 15l4 4 4-4",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  link: "M9 15l6-6M11 6l1-1a5 5 0 0 1 7 7l-1 1M13 18l-1 1a5 5 0 0 1-7-7l1-1",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  down: "M12 5v14M6 13l6 6 6-6",
  check: "M5 13l4 4L19 7",
  close: "M6 6l12 12M18 6L6 18",
  theme: "M20 14a8 8 0 1 1-10-10 6.5 6.5 0 0 0 10 10z",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM5 20c1-6 13-6 14 0",
  lock: "M6 11h12v9H6zM8 11V8a4 4 0 0 1 8 0v3",
};

type IconName = keyof typeof STROKES;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={STROKES[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon: IconName;
  label: string;
  onClick(): void;
  /** It would do nothing now. Unlike a disabled button, it keeps the focus. */
  isIdle?: boolean;
}

export function IconButton({ icon, label, onClick, isIdle }: ButtonProps) {
  return (
    <button
      type="button"
      class="button bare"
      title={label}
      aria-label={label}
      aria-disabled={isIdle}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
