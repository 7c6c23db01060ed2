// An answer that has a place on the timeline: a finding, the critical path or the peak of memory.
// Its steps stand out there and the others fade.

import { Columns } from "../shared/columns";
import { formatBytes, formatCountOf, formatDuration, formatPercent } from "../shared/format";
import type { Build, Finding } from "./data/build";
import type { Range } from "./timeline/range";

export interface Focus {
  title: string;
  text: string;
  advice?: string;
  steps: number[];
  /** A figure for the step at a place in `steps`; its duration if left out. */
  figure?: (place: number) => string;
  /** The whole build if left out. */
  range?: Range;
  /** A moment to draw a line at. */
  momentS?: number;
}

export const CRITICAL_FOCUS = "critical-path";
export const MEMORY_FOCUS = "memory";
export const findingFocus = (index: number) => `finding-${index + 1}`;

/** "Long pole" */
export function findingTitle({ id }: Finding): string {
  return id[0].toUpperCase() + id.slice(1).replaceAll("-", " ");
}

export function criticalSteps({ steps }: Build): number[] {
  return steps.all().filter((step) => steps.critical[step]);
}

function criticalPath(build: Build): Focus {
  const steps = criticalSteps(build);
  const {
    critical_path_s: lengthS,
    between_steps_s: betweenS,
    between_commands_s: outsideS,
  } = build.overview;
  return {
    title: "Critical path",
    text:
      `The longest chain of steps that wait for each other: ${formatCountOf(steps.length, "step")}, ` +
      `${formatDuration(lengthS)}, ${formatPercent(lengthS, build.wallS)} of the wall time. ` +
      `Build tools and scripts themselves take ${formatDuration(betweenS)} of it.` +
      (outsideS > 0 ? ` ${formatDuration(outsideS)} lies between the recorded commands.` : ""),
    advice: "More jobs cannot shorten this chain. Shorten or split these steps first.",
    steps,
  };
}

function memoryPeak({ memory }: Build): Focus | undefined {
  if (!memory) return undefined;
  const { peak_bytes: bytes, peak_s: momentS } = memory.fields;
  return {
    title: "Peak memory",
    text:
      `At most ${formatBytes(bytes)}, ${formatDuration(momentS)} into the build. This is an upper ` +
      `bound: each process counts with its own peak for as long as it ran.`,
    steps: [...memory.numbers("holder")],
    figure: (place) => formatBytes(memory.numbers("holder_kib")[place] * 1024),
    momentS,
  };
}

export function findFocus(build: Build, id: string | undefined): Focus | undefined {
  if (id === CRITICAL_FOCUS) return criticalPath(build);
  if (id === MEMORY_FOCUS) return memoryPeak(build);
  const finding = build.overview.findings.find((_, index) => findingFocus(index) === id);
  return (
    finding && {
      title: findingTitle(finding),
      text: finding.message,
      advice: finding.fix ?? undefined,
      steps: [...new Columns(finding.evidence).numbers("step")],
      range: { startS: finding.start_s, endS: finding.end_s },
    }
  );
}
