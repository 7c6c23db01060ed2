// The page of `toolprof wasm-times -o`: a plot and a table of the same functions.

import "../shared/base.css";
import "../wasm/wasm.css";
import { card, element, searchBox, swatch } from "../shared/dom";
import { formatBytes, formatCountOf } from "../shared/format";
import { pageData } from "../shared/page-data";
import { type Column, Table } from "../shared/table";
import { followHistory, getState, setState } from "../shared/url-state";
import { TIERS, formatTime, labelOf } from "../wasm/data";
import type { Tier, Unit, WasmFunction, WasmTimes } from "../wasm/data";
import { Plot } from "../wasm/plot";

const SEARCH_KEY = "search";

function tierColumns({ key, title }: Tier, unit: Unit): Column<WasmFunction>[] {
  const column = (
    what: string,
    field: "time" | "code_bytes" | "peak_memory_bytes",
    format: (amount: number) => string,
    hint: string,
  ): Column<WasmFunction> => ({
    title: `${title} ${what}`,
    hint,
    kind: "number",
    value: (row) => row[key]?.[field] ?? -1,
    cell: (row) => (row[key] ? format(row[key][field]) : "–"),
  });
  return [
    column("time", "time", (time) => formatTime(time, unit), "Of all its compilations"),
    column("code", "code_bytes", formatBytes, "Machine code, of all its compilations"),
    column("memory", "peak_memory_bytes", formatBytes, "The most that compiling it held at once"),
  ];
}

function columnsFor(unit: Unit): Column<WasmFunction>[] {
  return [
    { title: "ID", value: (row) => row.module * 2 ** 32 + row.index, cell: (row) => row.id },
    { title: "Name", kind: "name", value: (row) => row.name ?? "" },
    {
      title: "Body",
      hint: "Its size in WebAssembly",
      kind: "number",
      value: (row) => row.body_bytes,
      cell: (row) => formatBytes(row.body_bytes),
    },
    ...TIERS.flatMap((tier) => tierColumns(tier, unit)),
  ];
}

/** It doubles as the plot's legend. */
function tierTotal({ totals, unit }: WasmTimes, { key, title, color }: Tier): HTMLElement {
  const { functions, time, code_bytes } = totals[key];
  const figures = functions
    ? `${formatTime(time, unit)} for ${formatCountOf(functions, "function")}, ` +
      `${formatBytes(code_bytes)} of code`
    : "compiled nothing";
  return element("span", {}, swatch(`var(${color})`), element("strong", {}, title), ` ${figures}`);
}

function notices({ unit, skipped_lines, functions }: WasmTimes): HTMLElement[] {
  const texts = [
    skipped_lines > 0 && `Skipped ${formatCountOf(skipped_lines, "cut-off or unknown line")}.`,
    unit === "ms" &&
      functions.length > 0 &&
      "This V8 rounds each time down to whole milliseconds, so the totals are too low.",
  ];
  return texts.filter(Boolean).map((text) => element("p", { class: "notice" }, text));
}

function show(times: WasmTimes): void {
  const { functions, unit } = times;
  let picked: WasmFunction | undefined;
  const pick = (row: WasmFunction) => {
    picked = row;
    plot.mark(row);
    table.markSelected();
  };
  const plot = new Plot(functions, unit, pick);
  const table = new Table(columnsFor(unit), functions, {
    sortBy: times.totals.turbofan.functions ? "TurboFan time" : "Liftoff time",
    stateKey: "sort",
    onPick: pick,
    isSelected: (row) => row === picked,
  });
  const filter = (text: string) => {
    const wanted = text.trim().toLowerCase();
    const found = functions.filter((row) => labelOf(row).toLowerCase().includes(wanted));
    plot.show(found);
    table.setRows(found);
  };
  const search = searchBox("Find a name or an ID", getState(SEARCH_KEY) ?? "", (text) => {
    setState(SEARCH_KEY, text);
    filter(text);
  });
  filter(search.value);

  const totals = TIERS.map((tier) => tierTotal(times, tier));
  const page = element(
    "main",
    {},
    element("h1", {}, `WebAssembly compile times: ${document.title}`),
    element("div", { class: "toolbar" }, search, ...totals),
    ...notices(times),
    card("Compile time against body size", "Both axes are logarithmic", plot.element),
    card("Functions", "Pick one to find it in the plot", table.element),
  );
  document.body.append(page);
}

followHistory();
void pageData<WasmTimes>().then(show);
