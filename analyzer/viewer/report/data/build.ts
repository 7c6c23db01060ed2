// All that the page knows of the build. output/report/ writes it.

import { formatCount, formatCountOf, formatDuration } from "../../shared/format";
import { pageData, partJson } from "../../shared/page-data";
import { Columns } from "./columns";
import { Commands } from "./commands";
import { Edges } from "./edges";
import { type ProcessColumns, Processes, type SpanColumns } from "./processes";
import { type StepColumns, Steps } from "./steps";

/** Of `toolprof summary --json`, what the page shows. */
export interface Summary {
  command: string;
  wall_s: number;
  cpu_s: number | null;
  cores: number | null;
  notes: string[];
  tools: { name: string; kind: string; runs: number; cpu_s: number }[];
  slowest: { id: number; name: string; duration_s: number }[];
  phases?: { name: string; cpu_s: number }[];
}

export interface Finding {
  id: string;
  message: string;
  fix: string | null;
  assumption: string | null;
  saving_s: number | null;
  start_s: number;
  end_s: number;
  steps: number[];
}

export interface Scaling {
  floor_s: number;
  enough_cores: number;
  points: { cores: number; wall_s: number; low_s: number; high_s: number }[];
}

interface Overview {
  epoch_ms: number | null;
  folder: string | null;
  jobs: number;
  /** The process whose status is the build's. */
  root: number | null;
  hosts: (string | null)[];
  load: { texts: string[] };
  memory?: { texts: string[]; peak_bytes: number; peak_s: number };
  critical_path_s: number;
  between_steps_s: number;
  scaling: Scaling;
  findings: Finding[];
}

export class Build {
  /** Never 0, so that it can be divided by. */
  readonly wallS: number;
  readonly hosts: string[];
  readonly load: Columns;
  readonly memory?: Columns<{ peak_bytes: number; peak_s: number }>;
  private loadedEdges?: Promise<Edges>;

  private constructor(
    readonly summary: Summary,
    readonly overview: Overview,
    readonly processes: Processes,
    readonly steps: Steps,
    readonly commands: Commands,
  ) {
    this.wallS = Math.max(summary.wall_s, 1e-6);
    this.hosts = overview.hosts.map((name, i) => name ?? `host ${i + 1}`);
    this.load = new Columns(overview.load);
    this.memory = overview.memory && new Columns(overview.memory);
  }

  static async load(): Promise<Build> {
    const [summary, overview, rows, spans, steps, commands] = await Promise.all([
      partJson<Summary>("summary"),
      pageData<Overview>(),
      Columns.load("processes") as Promise<ProcessColumns>,
      Columns.load("spans") as Promise<SpanColumns>,
      Columns.load("steps") as Promise<StepColumns>,
      Columns.load("commands"),
    ]);
    const processes = new Processes(rows, spans);
    const stepTable = new Steps(steps, processes.count);
    return new Build(summary, overview, processes, stepTable, new Commands(commands));
  }

  edges(): Promise<Edges> {
    return (this.loadedEdges ??= Edges.load());
  }

  hostOfStep(step: number): number {
    return this.processes.host[this.steps.firstRow(step)];
  }

  /** A sentence for each thing that the trace has and this page, to stay small, has not. */
  omissions(): string[] {
    const commands = this.processes.count - this.commands.count;
    const { left_out: spans, shortest_s: shortestS } = this.processes.spans.fields;
    return [
      commands > 0 &&
        `This page leaves out the full commands of the ${formatCount(commands)} shortest ` +
          `processes; search finds those by name only. "toolprof export" has them all.`,
      spans > 0 &&
        `This page leaves out ${formatCountOf(spans, "span")} under ${formatDuration(shortestS)}.`,
    ].filter((sentence) => sentence !== false);
  }
}
