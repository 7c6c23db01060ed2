import { wholeBuildNote } from "../frame";
import type { View } from "../view";
import { partJson } from "../../shared/page-data";
import type { GraphData } from "../../callgraph/graph";
import { GraphPanel } from "../../callgraph/panel";

export const callGraphView: View = {
  id: "callgraph",
  title: "Call graph",
  part: "callgraph",
  async mount(panel, session) {
    panel.append(
      new GraphPanel(await partJson<GraphData>("callgraph"), wholeBuildNote(session)).element,
    );
  },
};
