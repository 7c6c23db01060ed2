// The report's stacks, with their phases and processes, shared by the views that draw them.

import type { Selection } from "../report/view";
import { type Child, element } from "../shared/dom";
import { partJson } from "../shared/page-data";
import { type Sample, Stacks, type StacksData } from "./stacks";

export const PART = "stacks";
export const REST_COLOR = "--series-rest";
const SERIES = 8;

interface BuildStacksData extends StacksData {
  /** If not 0, only so many processes are known as the owners of their samples. */
  ownersKept: number;
  ownerLabels: Record<number, string>;
  sampledWeight: number;
  splitFile: string | null;
  /** The largest first, the remainder last. */
  phases: { segment: number; name: string; isRest: boolean }[];
}

export interface Phase {
  segment: number;
  name: string;
  /** A property of base.css. */
  color: string;
}

export class BuildStacks extends Stacks {
  readonly phases: Phase[];

  constructor(readonly build: BuildStacksData) {
    super(build);
    this.phases = build.phases.map(({ segment, name, isRest }, rank) => ({
      segment,
      name,
      color: isRest || rank >= SERIES ? REST_COLOR : `--series-${rank}`,
    }));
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
    const { ownersKept, sampledWeight } = this.build;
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
  return (loading ??= partJson<BuildStacksData>(PART).then((data) => new BuildStacks(data)));
}
