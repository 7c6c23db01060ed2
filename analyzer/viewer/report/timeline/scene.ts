// What a pane of the timeline shows: steps or processes, laid out in lanes and marked.

import type { Build } from "../data/build";
import { NONE } from "../../shared/columns";
import { Flag } from "../data/processes";
import { kindProperty } from "../palette";
import { Lanes, NO_LANE } from "./lanes";
import { type Forest, NO_PARENT, type PackRules, pack } from "./pack";

/** A line along the top or bottom of some bars, and a sign before their labels. */
export interface Mark {
  name: string;
  property: string;
  edge: "top" | "bottom";
  sign: string;
}

const CRITICAL: Mark = {
  name: "critical path",
  property: "--text",
  edge: "bottom",
  sign: "",
};
const FAILED: Mark = { name: "failed", property: "--danger", edge: "top", sign: "✕ " };
const UNFINISHED: Mark = { name: "unfinished", property: "--warning", edge: "top", sign: "⋯ " };

export interface Scene {
  lanes: Lanes;
  /** Each bar's place in `kinds` and in `properties`, which holds the colours. */
  kind: ArrayLike<number>;
  kinds: string[];
  properties: string[];
  label: (bar: number) => string;
  /** Only those that some bar has. */
  marks: { mark: Mark; lanes: Lanes }[];
  headings: { lane: number; text: string }[];
  hidesSpans?: boolean;
}

type Rules = Omit<PackRules, "groups" | "headingLanes">;

/** With `hosts`, there is a heading above each host that has bars. */
function layOut(forest: Forest, rules: Rules, hosts: string[]): Pick<Scene, "lanes" | "headings"> {
  const headingLanes = hosts.length > 1 ? 1 : 0;
  const groups = Math.max(hosts.length, 1);
  const { laneOf, count, groupLanes } = pack(forest, { ...rules, groups, headingLanes });
  const headings = groupLanes
    .map((lane, host) => ({ lane, text: hosts[host] }))
    .filter(({ lane }, host) => headingLanes && lane < (groupLanes[host + 1] ?? count));
  return { lanes: new Lanes(forest, laneOf, count), headings };
}

function findMarks(lanes: Lanes, rules: [Mark, (bar: number) => boolean][]): Scene["marks"] {
  const { laneOf } = lanes;
  return rules.flatMap(([mark, has]) => {
    for (let bar = 0; bar < laneOf.length; bar++)
      if (laneOf[bar] !== NO_LANE && has(bar)) return { mark, lanes: lanes.filter(has) };
    return [];
  });
}

/** The steps of each host side by side, as its job slots ran them; or the critical path alone. */
export function stepScene(build: Build, shortestS: number, which: "all" | "critical"): Scene {
  const { steps, processes } = build;
  const isCritical = (step: number) => steps.critical[step] === 1;
  const parent = new Int32Array(steps.count).fill(NO_PARENT);
  const { lanes, headings } = layOut(
    { startS: steps.startS, endS: steps.endS, parent },
    {
      isShown: (step) =>
        steps.durationS(step) >= shortestS && (which === "all" || isCritical(step)),
      continuesParent: () => false,
      isSpan: () => false,
      groupOf: (step) => (which === "all" ? build.hostOfStep(step) : 0),
    },
    which === "all" ? build.hosts : [],
  );
  return {
    lanes,
    headings,
    kind: steps.kind,
    kinds: steps.kinds,
    properties: steps.kinds.map(kindProperty),
    label: (step) => steps.shortLabel(step),
    marks: findMarks(lanes, [
      [CRITICAL, (step) => which === "all" && isCritical(step)],
      [FAILED, (step) => steps.failed[step] === 1],
      [UNFINISHED, (step) => processes.has(steps.firstRow(step), Flag.unfinished)],
    ]),
  };
}

/**
 * The processes of one step or, with NONE, of the whole build, each above its spans and children.
 * One compiler's spans can fill the screen, so the inner ones wait for their step to be opened.
 */
export function processScene(build: Build, shortestS: number, step: number): Scene {
  const { processes, steps } = build;
  const isInner = step === NONE && steps.count > 1 ? processes.innerCompilerSpans() : undefined;
  const isInScene = (bar: number) => {
    const own = steps.stepOfRow[processes.rowOf(bar)];
    return step === NONE ? !(isInner?.[bar] && own !== NONE) : own === step;
  };
  const { lanes, headings } = layOut(
    processes,
    {
      isShown: (bar) => isInScene(bar) && processes.endS[bar] - processes.startS[bar] >= shortestS,
      continuesParent: (bar) => processes.has(bar, Flag.continues),
      isSpan: (bar) => processes.isSpan(bar),
      groupOf: (bar) => processes.host[bar],
    },
    build.hosts,
  );
  return {
    lanes,
    headings,
    hidesSpans: isInner?.includes(1, processes.count),
    kind: processes.kind,
    kinds: processes.kinds,
    properties: processes.kinds.map(kindProperty),
    label: (bar) => processes.label(bar),
    marks: findMarks(lanes, [
      [FAILED, (bar) => processes.failed(bar)],
      [UNFINISHED, (bar) => processes.has(bar, Flag.unfinished)],
    ]),
  };
}
