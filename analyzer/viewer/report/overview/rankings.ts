// The cards that list the largest few of something.

import { type Child, button, card, element, meter } from "../../shared/dom";
import {
  baseName,
  formatCount,
  formatCountOf,
  formatDuration,
  formatPercent,
} from "../../shared/format";
import { hasPart } from "../../shared/page-data";
import { Columns } from "../../shared/columns";
import { CRITICAL_FOCUS, criticalSteps } from "../focus";
import { REST, kindColor, phaseProperties } from "../palette";
import { phasesView, showPhase } from "../profile/phases-view";
import type { Session } from "../session";

const ROWS_SHOWN = 6;

interface Entry {
  name: string;
  title?: string;
  note?: string;
  seconds: number;
  color: string;
  onPick?: () => void;
}

interface Ranking {
  title: string;
  hint: string;
  /** The largest first. */
  entries: Entry[];
  /** Gives each entry a percentage, and adds up those that are not shown. */
  wholeS?: number;
  /** How many there are, where `entries` has only the first, and all add up to `wholeS`. */
  count?: number;
  more?: Child;
}

function entryLine(entry: Entry, longestS: number, wholeS: number | undefined): HTMLElement {
  const { name, title = name, note, seconds, color, onPick } = entry;
  return element(
    "li",
    {},
    element(
      "span",
      { class: "entry-name", title },
      onPick ? button(name, onPick, { class: "link" }) : name,
      note && element("small", {}, note),
    ),
    meter(seconds / longestS, color),
    element("span", { class: "number" }, formatDuration(seconds)),
    element(
      "span",
      { class: "number muted" },
      wholeS !== undefined && formatPercent(seconds, wholeS),
    ),
  );
}

function rankingCard({
  title,
  hint,
  entries,
  wholeS,
  count,
  more,
}: Ranking): HTMLElement | undefined {
  if (!entries[0]?.seconds) return undefined;
  const hasRest = wholeS !== undefined && entries.length > ROWS_SHOWN;
  const shown = entries.slice(0, hasRest ? ROWS_SHOWN - 1 : ROWS_SHOWN);
  if (hasRest) {
    const sum = (some: Entry[]) => some.reduce((seconds, entry) => seconds + entry.seconds, 0);
    const seconds = count ? Math.max(wholeS - sum(shown), 0) : sum(entries.slice(shown.length));
    shown.push({
      name: `${formatCount((count ?? entries.length) - shown.length)} more`,
      seconds,
      color: `var(${REST})`,
    });
  }
  const longestS = Math.max(...shown.map((entry) => entry.seconds));
  const lines = shown.map((entry) => entryLine(entry, longestS, wholeS));
  const made = card(title, hint, element("ol", { class: "ranking" }, ...lines));
  if (more) made.firstElementChild?.append(element("div", { class: "aside" }, more));
  return made;
}

const longestFirst = (a: Entry, b: Entry) => b.seconds - a.seconds;

export function criticalPathCard(session: Session): HTMLElement | undefined {
  const { steps, overview } = session.build;
  const entries = criticalSteps(session.build).map((step) => ({
    name: steps.shortLabel(step),
    title: steps.label(step),
    seconds: steps.durationS(step),
    color: kindColor(steps.kindName(step)),
    onPick: () => session.showStep(step),
  }));
  return rankingCard({
    title: "Critical path",
    hint: `${formatCountOf(entries.length, "step")} that wait for each other`,
    entries: entries.sort(longestFirst),
    wholeS: overview.critical_path_s,
    more: button("Show", () => session.showFocus(CRITICAL_FOCUS), { class: "link" }),
  });
}

export function phasesCard(session: Session): HTMLElement | undefined {
  const { summary } = session.build;
  const properties = phaseProperties(summary.phases.map(({ name }) => name));
  const entries = summary.phases.map(({ name, cpu_s }, i) => ({
    name,
    seconds: cpu_s,
    color: `var(${properties[i]})`,
    onPick: hasPart(phasesView.part) ? () => showPhase(session, name) : undefined,
  }));
  return rankingCard({
    title: "Phases",
    hint: "CPU time by what the tools were doing",
    entries: entries.sort(longestFirst),
    wholeS: summary.cpu_s ?? 0,
  });
}

export function toolsCard({ build: { summary } }: Session): HTMLElement | undefined {
  return rankingCard({
    title: "Tools",
    hint: "CPU time by program",
    count: summary.tool_count,
    entries: summary.tools.map(({ name, kind, runs, cpu_s }) => ({
      name,
      note: formatCountOf(runs, "run"),
      seconds: cpu_s,
      color: kindColor(kind),
    })),
    wholeS: summary.cpu_s ?? 0,
  });
}

export function slowestCard(session: Session): HTMLElement | undefined {
  const { summary, processes } = session.build;
  return rankingCard({
    title: "Slowest commands",
    hint: "wall time",
    entries: summary.slowest.map(({ id, name, duration_s }) => ({
      name,
      seconds: duration_s,
      color: kindColor(processes.kindName(id)),
      onPick: () => session.showProcess(id),
    })),
  });
}

export async function headersCard(session: Session): Promise<HTMLElement | undefined> {
  if (!hasPart("rebuilds")) return undefined;
  const headers = await Columns.load("rebuilds");
  const rebuildS = headers.seconds("rebuild");
  const [system, rebuilt] = [headers.numbers("system"), headers.numbers("rebuilt_steps")];
  // Headers that are always included together would fill the card with one figure.
  const entries: Entry[] = [];
  for (let row = 0, end = 0; system[row] === 0 && entries.length < ROWS_SHOWN; row = end) {
    while (system[end] === 0 && rebuildS[end] === rebuildS[row] && rebuilt[end] === rebuilt[row])
      end++;
    const alike = end - row > 1 ? `and ${formatCount(end - row - 1)} more, ` : "";
    entries.push({
      name: baseName(headers.text("path", row)),
      title: headers.text("path", row),
      note: alike + formatCountOf(rebuilt[row], "step"),
      seconds: rebuildS[row],
      color: kindColor("compile"),
    });
  }
  return rankingCard({
    title: "Headers",
    hint: "CPU time to rebuild if touched",
    entries,
    more: button("All", () => session.openView("headers"), { class: "link" }),
  });
}
