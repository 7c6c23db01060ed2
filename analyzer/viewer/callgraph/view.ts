import type { View } from "../report/view";
import { partJson } from "../shared/page-data";
import type { GraphData } from "./graph";
import { GraphPanel } from "./panel";

export const callGraphView: View = {
  id: "callgraph",
  title: "Call graph",
  part: "callgraph",
  async mount(panel) {
    panel.append(new GraphPanel(await partJson<GraphData>("callgraph")).element);
  },
};
