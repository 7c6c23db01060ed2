// The stretch of the build that is in view, and the marks on its axis. Times are in seconds.

export interface Range {
  startS: number;
  endS: number;
}

const SHORTEST_S = 1e-4;
/** The room around something that the view goes to, as a part of its length. */
const MARGIN = 0.08;

export const lengthOf = (range: Range) => range.endS - range.startS;
export const toPx = (range: Range, widthPx: number, timeS: number) =>
  ((timeS - range.startS) * widthPx) / lengthOf(range);
export const toTime = (range: Range, widthPx: number, xPx: number) =>
  range.startS + (xPx * lengthOf(range)) / widthPx;

/** Moves and, if it must, resizes `range` to lie within the build. */
export function confine(range: Range, wallS: number): Range {
  const lengthS = Math.max(Math.min(lengthOf(range), wallS), SHORTEST_S);
  const startS = Math.max(0, Math.min(range.startS, wallS - lengthS));
  return { startS, endS: startS + lengthS };
}

export function pan(range: Range, byS: number): Range {
  return { startS: range.startS + byS, endS: range.endS + byS };
}

/** Multiplies the length by `factor`, leaving `anchorS` where it is on the screen. */
export function zoom(range: Range, factor: number, anchorS: number): Range {
  const scale = Math.max(factor, SHORTEST_S / lengthOf(range));
  return {
    startS: anchorS - (anchorS - range.startS) * scale,
    endS: anchorS + (range.endS - anchorS) * scale,
  };
}

export function withMargin(range: Range): Range {
  const marginS = lengthOf(range) * MARGIN;
  return { startS: range.startS - marginS, endS: range.endS + marginS };
}

const CLOCK_STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];

/** The least of 1, 2, 5, 10, 20... or a tenth of those, and so on, that reaches `least`. */
function roundUp(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}

function tickLabel(timeS: number, stepS: number, range: Range): string {
  const decimals = (step: number) => Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
  if (timeS === 0) return "0";
  if (range.endS < 1) return `${(timeS * 1000).toFixed(decimals(stepS * 1000))} ms`;
  if (range.endS <= 120 || stepS < 1) return `${timeS.toFixed(decimals(stepS))} s`;
  const parts = [Math.floor(timeS / 3600), Math.floor(timeS / 60) % 60, timeS % 60];
  return parts.flatMap((part, i) => (part ? `${part}${"hms"[i]}` : [])).join(" ");
}

/** Round times within `range`, at most `most` of them and one more. */
export function ticks(range: Range, most: number): { timeS: number; label: string }[] {
  const leastS = lengthOf(range) / Math.max(most, 1);
  const stepS =
    leastS < 1
      ? roundUp(leastS)
      : (CLOCK_STEPS_S.find((step) => step >= leastS) ?? 86400 * Math.ceil(leastS / 86400));
  const marks = [];
  for (let i = Math.ceil(range.startS / stepS); i * stepS <= range.endS; i++)
    marks.push({ timeS: i * stepS, label: tickLabel(i * stepS, stepS, range) });
  return marks;
}
