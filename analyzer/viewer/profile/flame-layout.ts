// Turns a scope into the bars of a flame graph that hangs from the top, in CSS pixels.

import { NO_ROW, type Scope } from "./stacks";

/** Narrower bars are not drawn, nor anything below them. */
const NARROWEST_PX = 0.75;

export interface Bar {
  node: number;
  leftPx: number;
  widthPx: number;
}

/** The bars of each level. `focus` and its callers take the whole width. */
export function layoutFlame(scope: Scope, focus: number, widthPx: number): Bar[][] {
  const levels: Bar[][] = [];
  for (let node = focus; ; node = scope.stacks.callers[node]) {
    levels.push([{ node, leftPx: 0, widthPx }]);
    if (node === NO_ROW) break;
  }
  levels.reverse();

  const pxPerWeight = widthPx / scope.total(focus);
  for (;;) {
    const level: Bar[] = [];
    for (const caller of levels[levels.length - 1]) {
      let { leftPx } = caller;
      for (const node of scope.callees(caller.node)) {
        const bar = { node, leftPx, widthPx: scope.total(node) * pxPerWeight };
        if (bar.widthPx < NARROWEST_PX) break;
        level.push(bar);
        leftPx += bar.widthPx;
      }
    }
    if (!level.length) return levels;
    levels.push(level);
  }
}
