/** A little more than the mean of a wide font, since text is not measured. */
const LETTER_PX = 7.2;
const [GAP_PX, EDGE_PX] = [9, 6];

interface Props {
  text: string;
  /** The mark's place. */
  left: number;
  top: number;
  /** Where the grid ends. */
  right: number;
}

/** A mark's name, on its roomier side and within the chart. Names differ at their ends, which stay. */
export function MarkLabel({ text, left, top, right }: Props) {
  const most = Math.floor((right - 2 * EDGE_PX) / LETTER_PX);
  const shown = text.length > most ? `…${text.slice(1 - most)}` : text;
  const length = shown.length * LETTER_PX;
  return left > right / 2 ? (
    <text x={Math.max(left - GAP_PX, EDGE_PX + length)} y={top - 9} text-anchor="end">
      {shown}
    </text>
  ) : (
    <text x={Math.min(left + GAP_PX, right - EDGE_PX - length)} y={top + 17}>
      {shown}
    </text>
  );
}
