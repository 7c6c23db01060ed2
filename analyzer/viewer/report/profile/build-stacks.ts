// The report's stacks, with their phases and processes, shared by the views that draw them.

import { phaseProperties } from "../palette";
import type { Selection } from "../session";
import { type Child, element } from "../../shared/dom";
import { Columns } from "../../shared/columns";
import { type Sample, Stacks, type StacksFacts, readStacks } from "../../profile/stacks";

export const PART = "stacks";

interface BuildFacts extends StacksFacts {
  /** If not 0, only so many processes are known as the owners of their samples. */
  ownersKept: number;
  ownerLabels: Record<number, string>;
  sampledWeight: number;
  splitFile: string | null;
  /** The largest first, the remainder last. */
  phases: { segment: number; name: string }[];
}

export interface Phase {
  segment: number;
  name: string;
  /** A property of base.css. */
  color: string;
}

export class BuildStacks extends Stacks {
  readonly phases: Phase[];
  readonly facts: BuildFacts;

  constructor(columns: Columns<BuildFacts>) {
    super(readStacks(columns));
    this.facts = columns.fields;
    const colors = phaseProperties(this.facts.phases.map(({ name }) => name));
    this.phases = this.facts.phases.map((phase, rank) => ({ ...phase, color: colors[rank] }));
  }

  samplesOf(selection: Selection | undefined, phase?: Phase): Sample[] {
    return this.samples.filter(
      ({ owner, segment }) =>
        (!phase || segment === phase.segment) &&
        (!selection || (owner >= 0 && selection.contains(owner))),
    );
  }

  /** What a reader must know about the samples of `selection`. */
  notice(selection: Selection | undefined): Child {
    const { ownersKept, sampledWeight } = this.facts;
    const text = !sampledWeight
      ? "No program of this build was sampled, so there are programs here but no functions. " +
        "Compilers and linkers are sampled by default; --sample all adds the others."
      : selection &&
        ownersKept > 0 &&
        `To keep this page small, only the ${ownersKept} processes with the most CPU time have ` +
          "stacks of their own. Any others in this selection are left out.";
    return text && element("p", { class: "notice" }, text);
  }
}

let loading: Promise<BuildStacks> | undefined;

export function buildStacks(): Promise<BuildStacks> {
  return (loading ??= Columns.load<BuildFacts>(PART).then((columns) => new BuildStacks(columns)));
}
