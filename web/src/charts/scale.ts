export type Range = readonly [from: number, to: number];

export const linear =
  ([low, high]: Range, [start, end]: Range) =>
  (value: number) =>
    start + ((value - low) / (high - low || 1)) * (end - start);

/** From the least of `values` to the greatest, with a margin on both sides. */
export function extent(values: (number | null)[], margin: number): Range {
  const known = values.filter((value) => value !== null);
  return [Math.min(...known) - margin, Math.max(...known) + margin];
}

export const within = ([low, high]: Range, values: number[]) =>
  values.filter((value) => value > low && value < high);

/** Those of some rising values that `place` puts at least `gap` apart, so that labels fit. */
export function spaced(values: number[], place: (value: number) => number, gap: number): number[] {
  const kept: number[] = [];
  for (const value of values) {
    const last = kept.at(-1);
    if (last === undefined || Math.abs(place(value) - place(last)) >= gap) kept.push(value);
  }
  return kept;
}

/** At most about `most` round whole numbers within a range. */
export function ticks([low, high]: Range, most: number): number[] {
  const rough = Math.max(1, (high - low) / most);
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from(
    { length: Math.floor(high / step) - first + 1 },
    (_, at) => (first + at) * step,
  );
}

export const polyline = (points: [x: number, y: number][]) =>
  points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
