// Every changed step, with a search box and the particulars of the one that is picked.

import { type Child, card, element, facts, pathCell, searchBox, setChildren } from "../shared/dom";
import { formatCount, formatDuration } from "../shared/format";
import { Table } from "../shared/table";
import { getState, setState } from "../shared/url-state";
import { deltaColumns } from "./delta";
import { type Change, type Diff, type StepTimes, explain } from "./model";

function lines(texts: string[], show: (text: string) => Child = (text) => text): Child {
  return (
    texts.length > 0 &&
    element("ul", {}, ...texts.map((text) => element("li", { title: text }, show(text))))
  );
}

function particulars(change: Change): HTMLElement {
  const both = (key: keyof StepTimes) =>
    [change.before, change.after]
      .flatMap((times) => (times ? [formatDuration(times[key])] : []))
      .join(" → ");
  const list = facts([
    ["Duration", both("duration_s")],
    ["CPU time", both("cpu_s")],
    ["Waiting, not for a core", both("waiting_s")],
    ["Flags removed", lines(change.flags_removed)],
    ["Flags added", lines(change.flags_added)],
    ["Inputs removed", lines(change.inputs_removed, pathCell)],
    ["Inputs added", lines(change.inputs_added, pathCell)],
  ]);
  return element("div", {}, element("h3", {}, change.name), list);
}

export function changesCard(diff: Diff) {
  const aside = element("aside", { "aria-label": "Selected step" });
  let selected: Change | undefined;
  const select = (change: Change | undefined) => {
    selected = change;
    setState("step", change?.name);
    table.markSelected();
    setChildren(aside, change && particulars(change));
  };
  const table = new Table<Change>(
    [
      ...deltaColumns(diff.changes),
      {
        title: "Step",
        kind: "name",
        value: ({ name }) => name,
        cell: ({ name }) => pathCell(name),
      },
      { title: "Cause", value: ({ cause }) => cause },
    ],
    [],
    { stateKey: "sort", onPick: select, isSelected: (change) => change === selected },
  );

  const filter = (text: string) => {
    const wanted = text.toLowerCase();
    const shown = diff.changes.filter((change) =>
      `${change.name} ${change.cause} ${explain(change)}`.toLowerCase().includes(wanted),
    );
    setState("q", text);
    table.setRows(shown);
    select(shown.find(({ name }) => name === getState("step")) ?? shown[0]);
  };
  const search = searchBox("Search steps and reasons", getState("q") ?? "", filter);
  filter(search.value);

  const isCut = diff.changes.length < diff.changed_steps;
  const cut = `Only the largest ${formatCount(diff.changes.length)} are here; --json gives all.`;
  return {
    element: card(
      "Changed steps",
      "Largest change first",
      isCut && element("p", { class: "notice" }, cut),
      element("div", { class: "toolbar" }, search),
      element("div", { class: "beside" }, table.element, aside),
    ),
    showOnly: (text: string) => {
      search.value = text;
      filter(text);
    },
  };
}
