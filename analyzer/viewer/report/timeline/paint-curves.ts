// Paints what runs along the time axis: its labels, its grid, and the curves of cores and memory.

import { themeValue } from "../../shared/canvas";
import { formatBytes } from "../../shared/format";
import type { Build } from "../data/build";
import { type Range, ticks, toPx, toTime } from "./range";

const TICK_SPACING_PX = 90;

export interface Curve {
  /** One value for the stretch between two times. */
  valueOver(fromS: number, toS: number): number;
  top: number;
  /** A few words on what its height means. */
  scale: string;
  format(value: number): string;
}

/** The mean, from a running total of the slices. */
export function coresCurve({ load, wallS, summary }: Build): Curve {
  const totals = load.sums("centicores");
  const slices = load.numbers("centicores");
  const totalAt = (place: number) => {
    const slice = Math.max(0, Math.min(Math.floor(place), slices.length - 1));
    return totals[slice] - slices[slice] * (slice + 1 - place);
  };
  const top = summary.cores ?? Math.max(1, Math.ceil(Math.max(...slices) / 100));
  return {
    valueOver(fromS, toS) {
      const [from, to] = [(fromS * slices.length) / wallS, (toS * slices.length) / wallS];
      return (totalAt(to) - totalAt(from)) / (to - from) / 100;
    },
    top,
    scale: `0 to ${top}`,
    format: (cores) => `about ${cores.toFixed(1)}`,
  };
}

/** The highest point, so that no peak is lost at any zoom. */
export function memoryCurve({ memory }: Build): Curve | undefined {
  if (!memory) return undefined;
  const timesS = memory.seconds("time");
  const kib = memory.numbers("kib");
  return {
    valueOver(fromS, toS) {
      let [low, high] = [0, timesS.length];
      while (low < high) {
        const middle = (low + high) >>> 1;
        if (timesS[middle] <= fromS) low = middle + 1;
        else high = middle;
      }
      let most = kib[low - 1] ?? 0;
      for (let at = low; timesS[at] < toS; at++) most = Math.max(most, kib[at]);
      return most * 1024;
    },
    top: Math.max(memory.fields.peak_bytes, 1),
    scale: `0 to ${formatBytes(memory.fields.peak_bytes)}`,
    format: (bytes) => `at most ${formatBytes(bytes)}`,
  };
}

export function paintCurve(
  pen: CanvasRenderingContext2D,
  curve: Curve,
  range: Range,
  widthPx: number,
  heightPx: number,
): void {
  pen.fillStyle = themeValue("--curve");
  // Columns of one height go as one rectangle; a path with a corner at each is far slower to fill.
  let [runPx, runHeightPx] = [0, 0];
  for (let xPx = 0; xPx <= Math.ceil(widthPx); xPx++) {
    const value = curve.valueOver(toTime(range, widthPx, xPx), toTime(range, widthPx, xPx + 1));
    // One busy core of a hundred must not look like none.
    const exactPx = Math.min(value / curve.top, 1) * heightPx;
    const columnPx = xPx < widthPx ? Math.max(Math.round(exactPx), exactPx > 1e-3 ? 1 : 0) : 0;
    if (columnPx === runHeightPx) continue;
    pen.fillRect(runPx, heightPx - runHeightPx, xPx - runPx, runHeightPx);
    [runPx, runHeightPx] = [xPx, columnPx];
  }
}

export function paintMoment(
  pen: CanvasRenderingContext2D,
  xPx: number,
  heightPx: number,
  property: string,
): void {
  pen.fillStyle = themeValue(property);
  pen.fillRect(Math.round(xPx), 0, 1, heightPx);
}

export function paintGrid(
  pen: CanvasRenderingContext2D,
  range: Range,
  widthPx: number,
  heightPx: number,
): void {
  for (const { timeS } of ticks(range, widthPx / TICK_SPACING_PX))
    paintMoment(pen, toPx(range, widthPx, timeS), heightPx, "--grid");
}

export function paintAxis(
  pen: CanvasRenderingContext2D,
  range: Range,
  widthPx: number,
  heightPx: number,
): void {
  pen.font = `11px ${themeValue("--sans")}`;
  for (const { timeS, label } of ticks(range, widthPx / TICK_SPACING_PX)) {
    const xPx = toPx(range, widthPx, timeS);
    paintMoment(pen, xPx, heightPx, "--border");
    pen.fillStyle = themeValue("--muted");
    if (xPx + 4 + pen.measureText(label).width <= widthPx)
      pen.fillText(label, xPx + 4, heightPx / 2);
  }
}
