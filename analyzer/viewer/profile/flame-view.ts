// The report's flame graph and table of functions: of the build or the selection, and of all
// phases or one.

import type { View } from "../report/view";
import { element, setChildren, swatch } from "../shared/dom";
import { getState, setState } from "../shared/url-state";
import { PART, type Phase, REST_COLOR, buildStacks } from "./build-stacks";
import { Explorer } from "./explorer";
import { Scope } from "./stacks";

const PHASE_KEY = "flame.phase";

/** Gives a bar the colour of the phase that has the most of its weight. */
function colorByPhase(phases: Phase[]): (scope: Scope, node: number) => string {
  const parts = new WeakMap<Scope, Scope[]>();
  const divide = ({ stacks, samples }: Scope) =>
    phases.map(
      (phase) =>
        new Scope(
          stacks,
          samples.filter((s) => s.segment === phase.segment),
        ),
    );
  return (scope, node) => {
    const divided = parts.get(scope) ?? divide(scope);
    parts.set(scope, divided);
    const weights = divided.map((part) => part.total(node));
    const most = Math.max(...weights);
    const rest = weights.reduce((left, weight) => left - weight, scope.total(node));
    return most > rest ? phases[weights.indexOf(most)].color : REST_COLOR;
  };
}

export const flameView: View = {
  id: "flame",
  title: "Flame graph",
  part: PART,
  async mount(panel, selection) {
    const stacks = await buildStacks();
    const { phases } = stacks;
    const colored = phases.filter(({ color }) => color !== REST_COLOR);
    const choice = element("select", { "aria-label": "Phase" }, new Option("All phases", ""));
    for (const { name } of phases) choice.add(new Option(name, name));
    choice.selectedIndex = 1 + phases.findIndex(({ name }) => name === getState(PHASE_KEY));

    const notice = element("div");
    const scope = () => {
      setChildren(notice, stacks.notice(selection.current()));
      const phase = phases[choice.selectedIndex - 1];
      return new Scope(stacks, stacks.samplesOf(selection.current(), phase));
    };
    const explorer = new Explorer(scope(), {
      colorOf: colorByPhase(colored),
      stateKey: "flame",
      controls: [choice],
      pageRows: 100,
    });
    choice.addEventListener("change", () => {
      setState(PHASE_KEY, choice.value);
      explorer.setScope(scope());
    });
    selection.onChange(() => explorer.setScope(scope()));

    const legend = [...colored, { name: "the rest", color: REST_COLOR }].map(({ name, color }) =>
      element("span", {}, swatch(`var(${color})`), name),
    );
    legend.unshift(element("span", {}, "A function's main phase:"));
    explorer.element.querySelector(".flame")?.after(element("p", { class: "key" }, ...legend));
    panel.append(notice, explorer.element);
  },
};
