// Names the colours and marks that some scenes really use.

import { element, legend, legendEntry, swatch } from "../../shared/dom";
import { kindColor, kindProperty } from "../palette";
import { NO_LANE } from "./lanes";
import type { Mark, Scene } from "./scene";

function kindsIn({ lanes, kind, kinds }: Scene): string[] {
  const isUsed = new Uint8Array(kinds.length);
  for (let bar = 0; bar < lanes.laneOf.length; bar++)
    if (lanes.laneOf[bar] !== NO_LANE) isUsed[kind[bar]] = 1;
  return kinds.filter((_, place) => isUsed[place]);
}

function markSample({ name, property, edge, sign }: Mark): HTMLElement {
  const sample = swatch(kindColor("compile"));
  sample.style.setProperty(`border-${edge}`, `3px solid var(${property})`);
  return element("span", {}, sample, sign + name);
}

/** Kinds that share a colour share an entry. */
export function sceneLegend(scene: Scene, title?: string): HTMLElement {
  const byColor = new Map<string, string[]>();
  for (const kind of kindsIn(scene))
    byColor.set(kindProperty(kind), [kind, ...(byColor.get(kindProperty(kind)) ?? [])]);
  return legend(
    title && element("b", {}, title),
    ...[...byColor].map(([property, kinds]) => legendEntry(property, kinds.join(" or "))),
    ...scene.marks.map(({ mark }) => markSample(mark)),
  );
}
