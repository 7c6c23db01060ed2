// Turns a scope into the bars of a flame graph that hangs from the top, in CSS pixels.

import { FrameKind, NO_ROW, type Scope } from "./stacks";

/** Narrower bars are not drawn, nor anything below them. */
const NARROWEST_PX = 0.75;
/** A chain is folded as far as it passes on this much of its weight. */
const PASSED_ON = 0.98;

export interface Bar {
  node: number;
  /** The callers of `node` that were folded into its bar, outermost first. */
  folded: number[];
  leftPx: number;
  widthPx: number;
}

/**
 * The end of the chain that starts at `first`: named, unless none of it is. A chain of programs
 * ends before the functions of its last one.
 */
function foldChain(scope: Scope, first: number): Pick<Bar, "node" | "folded"> {
  const kindOf = (node: number) => scope.stacks.frameOf(node).kind;
  const chain = [first];
  let shown = 0;
  for (;;) {
    const next = scope.callees(chain[chain.length - 1])[0] as number | undefined;
    if (next === undefined || scope.total(next) < PASSED_ON * scope.total(first)) break;
    if ((kindOf(next) === FrameKind.Program) !== (kindOf(first) === FrameKind.Program)) break;
    chain.push(next);
    if (kindOf(next) === FrameKind.Function || kindOf(chain[shown]) !== FrameKind.Function)
      shown = chain.length - 1;
  }
  return { node: chain[shown], folded: chain.slice(0, shown) };
}

/** The bars of each level. `focus` and its callers take the whole width. */
export function layoutFlame(scope: Scope, focus: number, widthPx: number, folds: boolean): Bar[][] {
  const levels: Bar[][] = [];
  for (let node = focus; ; node = scope.stacks.callers[node]) {
    levels.push([{ node, folded: [], leftPx: 0, widthPx }]);
    if (node === NO_ROW) break;
  }
  levels.reverse();

  const widthOf = (node: number) => (scope.total(node) * widthPx) / scope.total(focus);
  for (;;) {
    const level: Bar[] = [];
    for (const caller of levels[levels.length - 1]) {
      let { leftPx } = caller;
      for (const callee of scope.callees(caller.node)) {
        if (widthOf(callee) < NARROWEST_PX) break;
        const { node, folded } = folds ? foldChain(scope, callee) : { node: callee, folded: [] };
        level.push({ node, folded, leftPx, widthPx: widthOf(node) });
        leftPx += widthOf(callee);
      }
    }
    if (!level.length) return levels;
    levels.push(level);
  }
}
