// The report's flame graph and table of functions: of the build or the selection, and of all
// phases or one.

import type { View } from "../report/view";
import { element, setChildren, swatch } from "../shared/dom";
import { getState, setState } from "../shared/url-state";
import { PART, buildStacks } from "./build-stacks";
import { Explorer } from "./explorer";
import { Scope } from "./stacks";

const PHASE_KEY = "flame.phase";

export const flameView: View = {
  id: "flame",
  title: "Flame graph",
  part: PART,
  async mount(panel, selection) {
    const stacks = await buildStacks();
    const { phases } = stacks;
    const choice = element("select", { "aria-label": "Phase" }, new Option("All phases", ""));
    for (const { name } of phases) choice.add(new Option(name, name));
    choice.selectedIndex = 1 + phases.findIndex(({ name }) => name === getState(PHASE_KEY));

    const notice = element("div");
    const scope = () => {
      setChildren(notice, stacks.notice(selection.current()));
      const phase = phases[choice.selectedIndex - 1];
      return new Scope(stacks, stacks.samplesOf(selection.current(), phase));
    };
    const colors = new Map(phases.map(({ segment, color }) => [segment, color]));
    const explorer = new Explorer(scope(), {
      colorOf: (shown, node) => colors.get(shown.mainSegment(node) ?? -1) ?? "--series-rest",
      stateKey: "flame",
      controls: [choice],
      pageRows: 100,
    });
    choice.addEventListener("change", () => {
      setState(PHASE_KEY, choice.value);
      explorer.setScope(scope());
    });
    selection.onChange(() => explorer.setScope(scope()));

    const legend = phases
      .filter(({ color }) => color !== "--series-rest")
      .map(({ name, color }) => element("span", {}, swatch(`var(${color})`), name));
    legend.push(element("span", {}, swatch("var(--series-rest)"), "mixed or other"));
    explorer.element.querySelector(".flame")?.after(element("p", { class: "key" }, ...legend));
    panel.append(notice, explorer.element);
  },
};
