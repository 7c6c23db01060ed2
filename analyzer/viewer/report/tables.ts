// The tabs that are one table each: every step, and every header by what touching it rebuilds.

import {
  type Child,
  button,
  element,
  meter,
  pathCell,
  searchBox,
  setChildren,
  swatch,
} from "../shared/dom";
import { formatBytes, formatCount, formatDuration, formatPercent } from "../shared/format";
import { type Column, Table } from "../shared/table";
import { getState, setState } from "../shared/url-state";
import type { Build } from "./data/build";
import { Columns } from "../shared/columns";
import { omissionsNotice } from "./omissions";
import { wholeBuildNote } from "./frame";
import { kindColor } from "./palette";
import type { Session } from "./session";
import type { OnSelection, View } from "./view";

function numberColumn<Row>(
  title: string,
  value: (row: Row) => number,
  format: (value: number) => Child,
  hint?: string,
): Column<Row> {
  return { title, hint, kind: "number", value, cell: (row) => format(value(row)) };
}

/** A name after the colour of its kind. */
function colored(kind: string, name: string): HTMLElement {
  return element("span", {}, swatch(kindColor(kind)), name);
}

const largest = (values: Float64Array) => values.reduce((a, b) => Math.max(a, b), 0);

/** A search box and a switch that both narrow a table, kept in the address under `id`. */
function filterBar(
  id: string,
  table: Table<number>,
  rows: number[],
  textOf: (row: number) => string,
  only: { label: string; keep: (row: number) => boolean },
): HTMLElement {
  const [findKey, onlyKey] = [`${id}-find`, `${id}-only`];
  const change = (key: string, value: string) => {
    setState(key, value);
    apply();
  };
  const toggle = button(only.label, () => change(onlyKey, getState(onlyKey) ? "" : "1"));
  const apply = () => {
    const wanted = (getState(findKey) ?? "").trim().toLowerCase();
    const isNarrowed = Boolean(getState(onlyKey));
    const matches = (row: number) => !wanted || textOf(row).toLowerCase().includes(wanted);
    toggle.setAttribute("aria-pressed", String(isNarrowed));
    table.setRows(rows.filter((row) => (!isNarrowed || only.keep(row)) && matches(row)));
  };
  apply();
  const box = searchBox(`Filter ${id}`, getState(findKey) ?? "", (text) => change(findKey, text));
  return element("div", { class: "toolbar" }, box, toggle);
}

function hostColumns({ hosts }: Build, hostOf: (row: number) => number): Column<number>[] {
  return hosts.length > 1 ? [{ title: "Host", value: (row) => hosts[hostOf(row)] }] : [];
}

function stepColumns(build: Build): Column<number>[] {
  const { steps } = build;
  const largestShareS = largest(steps.shareS);
  const label = (step: number) =>
    steps.failed[step]
      ? element("span", { class: "alarm" }, `✕ ${steps.label(step)}`)
      : pathCell(steps.label(step));
  return [
    { title: "Step", kind: "name", value: (step) => steps.label(step), cell: label },
    ...hostColumns(build, (step) => build.hostOfStep(step)),
    {
      title: "Kind",
      value: (step) => steps.kindName(step),
      cell: (step) => colored(steps.kindName(step), steps.kindName(step)),
    },
    numberColumn("Start", (step) => steps.startS[step], formatDuration),
    numberColumn("Duration", (step) => steps.durationS(step), formatDuration),
    numberColumn("CPU", (step) => steps.cpuS[step], formatDuration),
    numberColumn(
      "Memory",
      (step) => steps.memoryBytes(step),
      (bytes) => bytes > 0 && formatBytes(bytes),
      "An upper bound: the sum of the peaks of its processes that ran together",
    ),
    {
      title: "Slack",
      hint: "How much longer it could take before the critical path grows",
      kind: "number",
      value: (step) => (steps.critical[step] ? -1 : steps.slackS[step]),
      cell: (step) =>
        steps.critical[step] ? element("b", {}, "critical") : formatDuration(steps.slackS[step]),
    },
    numberColumn(
      "Wall share",
      (step) => steps.shareS[step],
      (shareS) => formatPercent(shareS, build.wallS),
      "Its part of the wall time, every instant divided among the steps then running",
    ),
    {
      title: "",
      cell: (step) => meter(steps.shareS[step] / largestShareS, kindColor(steps.kindName(step))),
    },
  ];
}

function mountSteps(panel: HTMLElement, session: Session, onSelection: OnSelection): void {
  const { steps } = session.build;
  const table = new Table(stepColumns(session.build), [], {
    sortBy: "Wall share",
    stateKey: "steps-sort",
    onPick: (step) => session.showStep(step),
    isSelected: (step) => step === session.selectedStep,
  });
  onSelection(() => table.markSelected());
  const textOf = (step: number) => `${steps.label(step)} ${steps.kindName(step)}`;
  const bar = filterBar("steps", table, steps.all(), textOf, {
    label: "Critical path only",
    keep: (step) => steps.critical[step] === 1,
  });
  const hint = "A step is one command that a build tool or script started, with all below it.";
  bar.append(element("span", { class: "muted" }, hint));
  setChildren(panel, bar, omissionsNotice(session.build, ["step-names"]), table.element);
}

export const stepsView: View = { id: "steps", title: "Steps", part: "steps", mount: mountSteps };

async function mountHeaders(panel: HTMLElement, session: Session): Promise<void> {
  const { build } = session;
  const headers = await Columns.load("rebuilds");
  const rebuildS = headers.seconds("rebuild");
  const longestS = largest(rebuildS);
  const path = (row: number) => headers.text("path", row);
  const cell = (name: string) => (row: number) => headers.numbers(name)[row];
  const isSystem = cell("system");
  const columns: Column<number>[] = [
    {
      title: "Header",
      kind: "name",
      value: path,
      cell: (row) => element("span", { class: isSystem(row) ? "muted" : "" }, pathCell(path(row))),
    },
    ...hostColumns(build, cell("host")),
    numberColumn("Read by", cell("includers"), formatCount, "The steps that read it"),
    numberColumn(
      "Steps rebuilt",
      cell("rebuilt_steps"),
      formatCount,
      "Those that read it, and all that use their outputs in turn",
    ),
    numberColumn("CPU to rebuild", (row) => rebuildS[row], formatDuration),
    { title: "", cell: (row) => meter(rebuildS[row] / longestS, kindColor("compile")) },
  ];
  const table = new Table(columns, [], { stateKey: "headers-sort" });
  const bar = filterBar("headers", table, [...rebuildS.keys()], path, {
    label: "Project headers only",
    keep: (row) => !isSystem(row),
  });
  const hint = "What touching each header would rebuild, the project's own first. For the steps: ";
  bar.append(
    element("span", { class: "muted" }, hint, element("code", {}, "toolprof why PATH")),
    wholeBuildNote(session),
  );
  setChildren(panel, bar, omissionsNotice(build, ["rebuilds"]), table.element);
}

export const headersView: View = {
  id: "headers",
  title: "Headers",
  part: "rebuilds",
  mount: mountHeaders,
};
