// What `toolprof wasm-times --json` prints.

import { formatCount } from "../shared/format";

export interface Work {
  compilations: number;
  time: number;
  peak_memory_bytes: number;
  total_memory_bytes: number | null;
  code_bytes: number;
}

export interface WasmFunction {
  id: string;
  module: number;
  index: number;
  name: string | null;
  body_bytes: number;
  liftoff: Work | null;
  turbofan: Work | null;
}

export type Unit = "ms" | "us";

export interface WasmTimes {
  unit: Unit;
  modules: number;
  skipped_lines: number;
  totals: Record<Tier["key"], { functions: number; time: number; code_bytes: number }>;
  functions: WasmFunction[];
}

export const TIERS = [
  { key: "liftoff", title: "Liftoff", color: "--series-0" },
  { key: "turbofan", title: "TurboFan", color: "--series-1" },
] as const;

export type Tier = (typeof TIERS)[number];

/** V8 rounds down, so 0 stands for anything below 1. */
export function formatTime(time: number, unit: Unit): string {
  return `${time ? formatCount(time) : "<1"} ${unit === "us" ? "μs" : unit}`;
}

export function labelOf({ id, name }: WasmFunction): string {
  return name ? `${id} ${name}` : id;
}
