// Names the colours and marks that some scenes really use.

import { element, swatch } from "../../shared/dom";
import { kindColor } from "../palette";
import { NO_LANE } from "./lanes";
import type { Mark, Scene } from "./scene";

function kindsIn({ lanes, kind, kinds }: Scene): string[] {
  const isUsed = new Uint8Array(kinds.length);
  for (let bar = 0; bar < lanes.laneOf.length; bar++)
    if (lanes.laneOf[bar] !== NO_LANE) isUsed[kind[bar]] = 1;
  return kinds.filter((_, place) => isUsed[place]);
}

function markSample({ name, property, edge, sign }: Mark): HTMLElement {
  const sample = swatch("var(--series-rest)");
  sample.style.setProperty(`border-${edge}`, `3px solid var(${property})`);
  return element("span", {}, sample, sign + name);
}

export function legend(scene: Scene, title?: string): HTMLElement {
  return element(
    "div",
    { class: "legend" },
    title && element("b", {}, title),
    ...kindsIn(scene).map((kind) => element("span", {}, swatch(kindColor(kind)), kind)),
    ...scene.marks.map(({ mark }) => markSample(mark)),
  );
}
