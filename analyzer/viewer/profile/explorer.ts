// A flame graph above its table of functions, with one search for both.

import "./profile.css";
import { type Child, button, element, searchBox, setChildren } from "../shared/dom";
import { formatCount } from "../shared/format";
import type { Table } from "../shared/table";
import { getNumberState, getState, setState } from "../shared/url-state";
import { formatShare, formatWeight } from "./amounts";
import { Flame, type FlameOptions } from "./flame";
import { functionTable } from "./function-table";
import { type Frame, type FunctionTotal, NO_ROW, type Scope, type Stacks } from "./stacks";

/** Beyond this many frames, chains are folded at first. */
const DEEP_STACK = 24;

export interface ExplorerOptions {
  colorOf: FlameOptions["colorOf"];
  /** Keeps the search, zoom and order in the address, under keys that start with this. */
  stateKey?: string;
  /** Go first in the toolbar. */
  controls?: Child[];
  /** Goes below the graph. */
  legend?: Child;
  /** Whose time it is, unless it is everyone's. */
  subject?: () => string | undefined;
  pageRows: number;
}

export function estimateNotice({ data, samples }: Stacks): Child {
  const text =
    `To keep this page small, ${formatCount(samples.length)} of ` +
    `${formatCount(data.samplesInAll)} stacks stand for the rest, so the figures of functions ` +
    "are estimates and the smallest functions are missing.";
  return data.estimated && element("p", { class: "notice" }, text);
}

export class Explorer {
  readonly element: HTMLElement;
  private readonly flame: Flame;
  private readonly table: Table<FunctionTotal>;
  private readonly status = element("span", { class: "muted", role: "status" });
  private functions: FunctionTotal[] = [];
  private query: string;
  private picked?: Frame;
  private readonly subject: ExplorerOptions["subject"];

  constructor(
    private scope: Scope,
    { colorOf, stateKey, controls = [], legend, subject, pageRows }: ExplorerOptions,
  ) {
    this.subject = subject;
    const remember = (key: string, value?: string | number) =>
      stateKey && setState(`${stateKey}.${key}`, value);
    const zoomOut = button("Zoom out", () => this.flame.zoomTo(NO_ROW));
    const onZoom = (node: number) => {
      zoomOut.disabled = node === NO_ROW;
      remember("zoom", node === NO_ROW ? undefined : node);
    };
    this.flame = new Flame(scope, { colorOf, onZoom });
    const toggleFolding = () => {
      setFolding(fold.ariaPressed !== "true");
      remember("fold", Number(fold.ariaPressed === "true"));
    };
    const fold = button("Fold chains", toggleFolding, {
      title: "Draw callers that only pass their time on as one bar, marked ⋯",
    });
    const setFolding = (folds: boolean) => {
      fold.ariaPressed = String(folds);
      this.flame.setFolding(folds);
    };
    const recall = (key: string) => (stateKey ? getNumberState(`${stateKey}.${key}`) : undefined);
    const zoomed = recall("zoom");
    setFolding(Boolean(recall("fold") ?? scope.stacks.depth > DEEP_STACK));
    this.table = functionTable(() => this.scope, {
      stateKey: stateKey && `${stateKey}.order`,
      pageRows,
      onPick: ({ frame }) => this.pick(frame === this.picked ? undefined : frame),
      isSelected: ({ frame }) => frame === this.picked,
    });
    this.query = (stateKey && getState(`${stateKey}.search`)) ?? "";
    const search = searchBox("Find a function", this.query, (text) => {
      remember("search", (this.query = text));
      this.filter();
    });
    const toolbar = element(
      "div",
      { class: "toolbar" },
      ...controls,
      search,
      fold,
      zoomOut,
      this.status,
    );
    const parts = [
      toolbar,
      estimateNotice(scope.stacks),
      this.flame.element,
      legend,
      this.table.element,
    ];
    this.element = element("div", { class: "explorer" }, ...parts);
    this.flame.zoomTo(zoomed ?? NO_ROW);
    this.setScope(scope);
  }

  setScope(scope: Scope): void {
    this.scope = scope;
    this.functions = scope.functions();
    this.flame.setScope(scope);
    this.filter();
  }

  private found(): FunctionTotal[] {
    const query = this.query.toLowerCase();
    return this.functions.filter(({ frame }) => frame.name.toLowerCase().includes(query));
  }

  private filter(): void {
    this.table.setRows(this.found());
    this.pick(undefined);
  }

  /** Marks one function in the graph, or else those that the search finds. */
  private pick(frame: Frame | undefined): void {
    this.picked = frame;
    this.table.markSelected();
    const { scope } = this;
    const whole = formatWeight(scope.stacks, scope.weight);
    if (!frame && !this.query) {
      this.flame.highlight();
      return setChildren(
        this.status,
        `${whole} in ${this.subject?.() ?? "all"}. Click a bar to zoom.`,
      );
    }
    const marked = new Set(frame ? [frame] : this.found().map((row) => row.frame));
    const matches = (candidate: Frame) => marked.has(candidate);
    this.flame.highlight(matches);
    const share = formatShare(scope.weightWith(matches), scope.weight);
    setChildren(this.status, `${share} of ${whole} is in or below the marked functions.`);
  }
}
