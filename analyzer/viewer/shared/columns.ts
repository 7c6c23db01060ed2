// Reads the tables of output/columns.c. A column is decoded when it is first asked for.

import { partJson } from "./page-data";

/** In a cell: unknown, or none. */
export const NONE = -1;

const US_PER_S = 1e6;
const BASE = 32;
const INNER_ZERO = "<".charCodeAt(0);
const LAST_ZERO = "]".charCodeAt(0);

export interface ColumnFields {
  texts: Record<string, string[] | undefined>;
}

function decode(letters: string): Float64Array {
  let count = 0;
  for (let i = 0; i < letters.length; i++) if (letters.charCodeAt(i) >= LAST_ZERO) count++;
  const cells = new Float64Array(count);
  for (let cell = 0, i = 0; cell < count; cell++) {
    // The lowest bit is the sign.
    let letter = letters.charCodeAt(i++);
    const isNegative = (letter - (letter < LAST_ZERO ? INNER_ZERO : LAST_ZERO)) & 1;
    let value = 0;
    let scale = 1;
    for (; letter < LAST_ZERO; letter = letters.charCodeAt(i++), scale *= BASE)
      value += (letter - INNER_ZERO) * scale;
    value += (letter - LAST_ZERO) * scale;
    cells[cell] = isNegative ? -(value + 1) / 2 : value / 2;
  }
  return cells;
}

export class Columns<Extras = object> {
  private readonly decoded = new Map<string, unknown>();

  /** `fields` also holds what is not a column. */
  constructor(readonly fields: Extras & ColumnFields) {}

  static async load<Extras = object>(part: string): Promise<Columns<Extras>> {
    return new Columns(await partJson<Extras & ColumnFields>(part));
  }

  numbers(name: string): Float64Array {
    return this.once(name, () => this.fresh(name));
  }

  /** Of a column that holds each value as its difference from the one before. */
  sums(name: string): Float64Array {
    const sums = this.fresh(name);
    for (let i = 1; i < sums.length; i++) sums[i] += sums[i - 1];
    return sums;
  }

  /** Of a column of microseconds. What is unknown stays negative. */
  seconds(name: string): Float64Array {
    return this.once(`${name} in seconds`, () => {
      const values = this.fresh(name);
      for (let i = 0; i < values.length; i++) values[i] /= US_PER_S;
      return values;
    });
  }

  /** The different texts of a column. */
  texts(name: string): string[] {
    return this.fields.texts[name] ?? [];
  }

  /** Each row's place in texts(), or NONE. */
  places(name: string): Int32Array {
    return this.once(name, () => {
      const places = new Int32Array(this.fresh(name));
      for (let row = 0, next = 0; row < places.length; row++)
        if (places[row] !== NONE) places[row] = places[row] ? places[row] - 1 : next++;
      return places;
    });
  }

  /** Empty where there is no text. */
  text(name: string, row: number): string {
    return this.texts(name)[this.places(name)[row]] ?? "";
  }

  times(): { startS: Float64Array; endS: Float64Array } {
    const startS = this.sums("start");
    const endS = this.fresh("duration");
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

  private once<Cells>(key: string, make: () => Cells): Cells {
    if (!this.decoded.has(key)) this.decoded.set(key, make());
    return this.decoded.get(key) as Cells;
  }

  private fresh(name: string): Float64Array {
    return decode(((this.fields as Record<string, unknown>)[name] as string | undefined) ?? "");
  }
}
