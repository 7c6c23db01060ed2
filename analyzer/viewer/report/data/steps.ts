// The steps of the build, and the processes that each is made of.

import { type Columns, NONE } from "../../shared/columns";
import { baseName } from "../../shared/format";

export class Steps {
  readonly count: number;
  readonly startS: Float64Array;
  readonly endS: Float64Array;
  /** A place in `kinds`. */
  readonly kind: Uint8Array;
  readonly kinds: string[];
  readonly failed: Float64Array;
  readonly critical: Float64Array;
  /** NONE for schedulers and scripts. */
  readonly stepOfRow: Int32Array;
  private readonly rows: Float64Array;
  private readonly rowOffsets: Int32Array;

  constructor(
    private readonly columns: Columns<{ kinds: string[] }>,
    private readonly names: Columns,
    processCount: number,
  ) {
    ({ startS: this.startS, endS: this.endS } = columns.times());
    this.count = this.startS.length;
    this.kind = new Uint8Array(columns.numbers("kind"));
    this.kinds = columns.fields.kinds;
    this.failed = columns.numbers("failed");
    this.critical = columns.numbers("critical");
    this.rows = columns.sums("row_change");
    this.rowOffsets = columns.offsets("row_count");
    this.stepOfRow = new Int32Array(processCount).fill(NONE);
    for (let step = 0; step < this.count; step++)
      for (let at = this.rowOffsets[step]; at < this.rowOffsets[step + 1]; at++)
        this.stepOfRow[this.rows[at]] = step;
  }

  // These columns are not needed to open the page, so they are decoded later.

  get cpuS(): Float64Array {
    return this.columns.seconds("cpu");
  }

  /** How much shorter it would have been with a core always free. */
  get coreWaitS(): Float64Array {
    return this.columns.seconds("core_wait");
  }

  get slackS(): Float64Array {
    return this.columns.seconds("slack");
  }

  /** Of the wall time, every instant divided among the steps then running. */
  get shareS(): Float64Array {
    return this.columns.seconds("share");
  }

  /** From when all that it needed was there until it started. */
  get queuedS(): Float64Array {
    return this.columns.seconds("queued");
  }

  all(): number[] {
    return [...this.kind.keys()];
  }

  /** Its main output, or else a few words of its command. */
  label(step: number): string {
    return this.names.text("label", step) || `unnamed ${this.kindName(step)} step`;
  }

  /** The name of its output without the folders, for where there is little room. */
  shortLabel(step: number): string {
    const label = this.label(step);
    return label.includes(" ") ? label : baseName(label) || label;
  }

  kindName(step: number): string {
    return this.kinds[this.kind[step]];
  }

  durationS(step: number): number {
    return this.endS[step] - this.startS[step];
  }

  /** An upper bound; 0 if unknown. */
  memoryBytes(step: number): number {
    return Math.max(0, this.columns.numbers("memory_kib")[step]) * 1024;
  }

  processCount(step: number): number {
    return this.rowOffsets[step + 1] - this.rowOffsets[step];
  }

  /** The command as it was started. */
  firstRow(step: number): number {
    return this.rows[this.rowOffsets[step]];
  }

  /** The command that does the work: the `cc` in `sh -c 'cc ...'`. */
  toolRow(step: number): number {
    return this.firstRow(step) + this.columns.numbers("tool_distance")[step];
  }
}
