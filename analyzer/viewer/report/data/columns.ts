// Reads the tables of output/report/columns.c.

import { partJson } from "../../shared/page-data";

/** In a cell: unknown, or none. */
export const NONE = -1;

const US_PER_S = 1e6;

export class Columns<Extras = object> {
  /** `fields` also holds what is not a column. */
  constructor(readonly fields: Extras & { texts: string[] }) {}

  static async load<Extras = object>(part: string): Promise<Columns<Extras>> {
    return new Columns(await partJson<Extras & { texts: string[] }>(part));
  }

  numbers(name: string): number[] {
    return (this.fields as Record<string, unknown> as Record<string, number[]>)[name] ?? [];
  }

  /** Of a column that holds each value as its difference from the one before. */
  sums(name: string): Float64Array {
    const sums = new Float64Array(this.numbers(name));
    for (let i = 1; i < sums.length; i++) sums[i] += sums[i - 1];
    return sums;
  }

  /** Of a column of microseconds. What is unknown stays negative. */
  seconds(name: string): Float64Array {
    const values = new Float64Array(this.numbers(name));
    for (let i = 0; i < values.length; i++) values[i] /= US_PER_S;
    return values;
  }

  /** Empty where there is no text. */
  text(name: string, row: number): string {
    return this.fields.texts[this.numbers(name)[row]] ?? "";
  }

  times(): { startS: Float64Array; endS: Float64Array } {
    const startS = this.sums("start");
    const endS = new Float64Array(this.numbers("duration"));
    for (let i = 0; i < startS.length; i++) {
      endS[i] = (startS[i] + endS[i]) / US_PER_S;
      startS[i] /= US_PER_S;
    }
    return { startS, endS };
  }

  /** Where each row's items begin in a column of lists, given the column of their lengths. */
  offsets(countName: string): Int32Array {
    const counts = this.numbers(countName);
    const offsets = new Int32Array(counts.length + 1);
    for (let i = 0; i < counts.length; i++) offsets[i + 1] = offsets[i] + counts[i];
    return offsets;
  }
}
