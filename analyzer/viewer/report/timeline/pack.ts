// Decides which lane each bar goes in. Nothing here recurses, since a tree may be 10,000 deep.

import { NO_LANE, type Times } from "./lanes";

/** Hands out the lowest slot that is free, to bars that come in order of start. */
class Slots {
  /** A binary tree of when slots come free: each node holds the earliest time below it. */
  private freeAtS = new Float64Array(2);
  private leaves = 1;

  /** Frees every slot, for up to `most` bars. */
  reset(most: number): void {
    for (this.leaves = 1; this.leaves < most;) this.leaves *= 2;
    if (this.freeAtS.length < 2 * this.leaves) this.freeAtS = new Float64Array(2 * this.leaves);
    this.freeAtS.fill(-Infinity, 0, 2 * this.leaves);
  }

  take(startS: number, endS: number): number {
    const { freeAtS, leaves } = this;
    let node = 1;
    while (node < leaves) node = freeAtS[2 * node] <= startS ? 2 * node : 2 * node + 1;
    const slot = node - leaves;
    freeAtS[node] = endS;
    for (node >>= 1; node; node >>= 1)
      freeAtS[node] = Math.min(freeAtS[2 * node], freeAtS[2 * node + 1]);
    return slot;
  }
}

export const NO_PARENT = -1;

/** Bars that hang below one another. A parent comes before its children, which are in order. */
export interface Forest extends Times {
  parent: Int32Array;
}

export interface Packing {
  laneOf: Int32Array;
  count: number;
  /** The first lane of each group. */
  groupLanes: number[];
}

export interface PackRules {
  isShown: (bar: number) => boolean;
  /** A bar that takes its parent's place, as a program does after exec, stays in its lane. */
  continuesParent: (bar: number) => boolean;
  /** A span lies directly below its parent, above the parent's other children. */
  isSpan: (bar: number) => boolean;
  /** The trees of one group stay together, after `headingLanes` empty lanes. */
  groupOf: (bar: number) => number;
  groups: number;
  headingLanes: number;
}

/**
 * A block is a bar with all that is below it: a rectangle of time and lanes. Blocks are numbered as
 * their bars, and one more for each group holds that group's roots.
 */
class Blocks {
  /** The block that a bar's children go in; for a hidden bar, that of its nearest shown ancestor. */
  readonly home: Int32Array;
  /** The block that holds a block. */
  readonly holder: Int32Array;
  /** A block's first lane, counted from its holder's. */
  readonly offset: Int32Array;
  readonly height: Int32Array;
  private readonly firstChild: Int32Array;
  private readonly nextSibling: Int32Array;
  private readonly untilS: Float64Array;
  private readonly slots = new Slots();

  constructor(
    private readonly forest: Forest,
    private readonly rules: PackRules,
  ) {
    const size = forest.parent.length + rules.groups;
    this.home = new Int32Array(size);
    this.offset = new Int32Array(size);
    this.height = new Int32Array(size);
    this.holder = new Int32Array(size).fill(NO_PARENT);
    this.firstChild = this.holder.slice();
    this.nextSibling = this.holder.slice();
    this.untilS = new Float64Array(size);
    this.findHolders();

    for (let bar = forest.parent.length - 1; bar >= 0; bar--) {
      const holder = this.holder[bar];
      if (holder === NO_PARENT) continue;
      this.arrange(bar, 1);
      this.untilS[holder] = Math.max(this.untilS[holder], this.untilS[bar]);
      this.nextSibling[bar] = this.firstChild[holder];
      this.firstChild[holder] = bar;
    }
    for (let group = forest.parent.length; group < size; group++)
      if (this.firstChild[group] !== NO_PARENT) this.arrange(group, rules.headingLanes);
  }

  private findHolders(): void {
    const { parent, endS } = this.forest;
    const { home, holder, untilS, rules } = this;
    const isShown = new Uint8Array(parent.length);
    for (let bar = 0; bar < parent.length; bar++) {
      const above = parent[bar];
      home[bar] = above === NO_PARENT ? parent.length + rules.groupOf(bar) : home[above];
      if (!rules.isShown(bar)) continue;
      isShown[bar] = 1;
      if (!(above !== NO_PARENT && isShown[above] && rules.continuesParent(bar))) {
        holder[bar] = home[bar];
        home[bar] = bar;
      }
      untilS[home[bar]] = Math.max(untilS[home[bar]], endS[bar]);
    }
  }

  private arrange(block: number, ownLanes: number): void {
    const { offset, height, nextSibling } = this;
    const first = this.firstChild[block];
    height[block] = ownLanes;
    if (first === NO_PARENT) return;
    if (nextSibling[first] === NO_PARENT) {
      offset[first] = ownLanes;
      height[block] += height[first];
      return;
    }
    const spans: number[] = [];
    const others: number[] = [];
    for (let bar = first; bar !== NO_PARENT; bar = nextSibling[bar])
      (this.rules.isSpan(bar) ? spans : others).push(bar);
    if (spans.length) this.stack(block, spans);
    this.stack(block, others);
  }

  /** Adds lanes for some of its children to a block. A slot is as high as its highest child. */
  private stack(block: number, children: number[]): void {
    const { offset, height } = this;
    const slotLanes: number[] = [];
    this.slots.reset(children.length);
    for (const bar of children) {
      const slot = (offset[bar] = this.slots.take(this.forest.startS[bar], this.untilS[bar]));
      slotLanes[slot] = Math.max(slotLanes[slot] ?? 0, height[bar]);
    }
    const slotOffsets = slotLanes.map((lanes) => (height[block] += lanes) - lanes);
    for (const bar of children) offset[bar] = slotOffsets[offset[bar]];
  }
}

/** Puts children under their parents, and bars that do not overlap side by side. */
export function pack(forest: Forest, rules: PackRules): Packing {
  const { home, holder, offset, height } = new Blocks(forest, rules);
  const bars = forest.parent.length;
  const laneOf = new Int32Array(home.length).fill(NO_LANE);
  let count = 0;
  for (let group = bars; group < home.length; group++) {
    laneOf[group] = count;
    count += height[group];
  }
  for (let bar = 0; bar < bars; bar++) {
    if (holder[bar] !== NO_PARENT) laneOf[bar] = laneOf[holder[bar]] + offset[bar];
    else if (rules.isShown(bar)) laneOf[bar] = laneOf[home[bar]];
  }
  return { laneOf: laneOf.subarray(0, bars), count, groupLanes: [...laneOf.subarray(bars)] };
}
