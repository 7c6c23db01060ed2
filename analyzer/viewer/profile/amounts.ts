// Weights of stacks as people read them.

import { formatCount, formatDuration } from "../shared/format";
import type { Stacks } from "./stacks";

export function formatWeight({ data }: Stacks, weight: number): string {
  return data.unit === "hits" || !weight ? formatCount(weight) : formatDuration(weight / 1e6);
}

/** With a decimal, since most functions have less than one percent. */
export function formatShare(part: number, whole: number): string {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}
