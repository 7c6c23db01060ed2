// Finds the steps and processes that have every word of a query in their name or command line.

import type { Build } from "../data/build";
import { NONE } from "../../shared/columns";

/** Each word takes one bit of a mark. */
const MOST_WORDS = 30;

export interface Matches {
  /** 1 for each bar that matches; for a step, also if one of its processes does. */
  bars: Uint8Array;
  steps: Uint8Array;
  /** One process for each match, in order of start; a step that matches counts once. */
  rows: number[];
}

export async function search(build: Build, query: string): Promise<Matches | undefined> {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean).slice(0, MOST_WORDS);
  if (!words.length) return undefined;
  const all = 2 ** words.length - 1;
  const markOf = (text: string) => {
    const lower = text.toLowerCase();
    return words.reduce((mark, word, bit) => (lower.includes(word) ? mark | (1 << bit) : mark), 0);
  };

  const { processes, steps } = build;
  const marks = processes.parent.map((_, bar) => markOf(processes.label(bar)));
  await build.commands.markRows(marks, markOf);
  const bars = Uint8Array.from(marks, (mark) => Number(mark === all));
  const matchedRows = new Uint8Array(processes.count);
  bars.forEach((matches, bar) => matches && (matchedRows[processes.rowOf(bar)] = 1));
  for (let step = 0; step < steps.count; step++)
    if (markOf(steps.label(step)) === all) matchedRows[steps.firstRow(step)] = 1;

  const matches: Matches = { bars, steps: new Uint8Array(steps.count), rows: [] };
  matchedRows.forEach((isMatched, row) => {
    const step = steps.stepOfRow[row];
    if (!isMatched || matches.steps[step]) return;
    matches.rows.push(row);
    if (step !== NONE) matches.steps[step] = 1;
  });
  return matches;
}
