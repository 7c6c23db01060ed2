// The tabs that follow the overview, the timeline and the steps, in order.

import { callGraphView } from "../callgraph/view";
import { flameView } from "../profile/flame-view";
import { phasesView } from "../profile/phases-view";
import { compilerView } from "./compiler/view";
import type { View } from "./view";

export const extraViews: View[] = [
  // One line each.
  phasesView,
  flameView,
  callGraphView,
  compilerView,
];
