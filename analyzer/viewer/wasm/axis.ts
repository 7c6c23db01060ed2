// A logarithmic axis of whole numbers. 0 has a place of its own, below 1.

export interface Axis {
  ticks: number[];
  /** From 0 at the axis's start to 1 at its end. */
  fractionOf: (value: number) => number;
}

/** Ticks are powers of `base`, and enclose the values. */
export function logAxis(values: readonly number[], base: number): Axis {
  const least = values.reduce((a, b) => Math.min(a, b), values[0] ?? 1);
  const most = values.reduce((a, b) => Math.max(a, b), 1);
  let first = 1;
  while (first * base <= least) first *= base;
  const ticks = least ? [first] : [0, first];
  while (ticks.length < 2 || ticks[ticks.length - 1] < most)
    ticks.push(ticks[ticks.length - 1] * base);

  const placeOf = (value: number) => (value ? Math.log(value) / Math.log(base) : -1);
  const [start, end] = [placeOf(ticks[0]), placeOf(ticks[ticks.length - 1])];
  return { ticks, fractionOf: (value) => (placeOf(value) - start) / (end - start) };
}
