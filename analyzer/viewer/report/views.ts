// The tabs that follow the overview, the timeline and the steps, in order.

import type { View } from "./view";

export const extraViews: View[] = [
  // One line each.
];
