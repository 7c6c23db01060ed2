// A flame graph. Its canvas is only as tall as its window and stays put while the levels scroll
// under it, so that stacks may be of any depth.

import { Surface, fitText, themeValue } from "../shared/canvas";
import { element, facts } from "../shared/dom";
import { hideTooltip, showTooltip } from "../shared/tooltip";
import { formatShare, formatWeight } from "./amounts";
import { type Bar, layoutFlame } from "./flame-layout";
import { type Frame, FrameKind, NO_ROW, type Scope } from "./stacks";

const LEVEL_PX = 18;
const TEXT_MARGIN_PX = 4;
/** How many callers stay in sight above the bar that was zoomed to. */
const LEVELS_ABOVE_FOCUS = 2;
const MOST_FOLDED_NAMED = 5;
/** What a name loses first in a narrow bar. */
const OUTER_SCOPES = /^(\w+::)+/;

export interface FlameOptions {
  /** A property of base.css, for a function's bar. */
  colorOf(scope: Scope, node: number): string;
  onZoom(node: number): void;
}

export class Flame {
  readonly element: HTMLElement;
  private readonly surface: Surface;
  private readonly extent = element("div");
  private focus = NO_ROW;
  private levels: Bar[][] = [];
  private laidOutPx = 0;
  private folds = false;
  private matches?: (frame: Frame) => boolean;

  constructor(
    private scope: Scope,
    private readonly options: FlameOptions,
  ) {
    const label = "Flame graph. Click a bar or use the arrow keys to zoom; Escape zooms out.";
    this.surface = new Surface({ tabindex: "0", role: "img", "aria-label": label }, (...canvas) =>
      this.paint(...canvas),
    );
    const { canvas } = this.surface;
    this.element = element("div", { class: "flame" }, canvas, this.extent);
    this.element.style.maxHeight = `${(scope.stacks.depth + 2) * LEVEL_PX}px`;
    this.element.addEventListener("scroll", () => this.surface.repaint());
    canvas.addEventListener("pointermove", (event) => this.explain(event));
    canvas.addEventListener("pointerleave", hideTooltip);
    canvas.addEventListener("click", (event) => this.zoomTo(this.barAt(event)?.node ?? this.focus));
    canvas.addEventListener("keydown", (event) => this.press(event));
  }

  /** Stays zoomed as far as the new scope has that stack. */
  setScope(scope: Scope): void {
    this.scope = scope;
    this.zoomTo(this.focus);
  }

  /** Whether a chain of functions that only pass their time on is one bar. */
  setFolding(folds: boolean): void {
    this.folds = folds;
    this.zoomTo(this.focus);
  }

  /** Fades every bar that does not match. */
  highlight(matches?: (frame: Frame) => boolean): void {
    this.matches = matches;
    this.surface.repaint();
  }

  zoomTo(node: number): void {
    const { callers } = this.scope.stacks;
    this.focus = node in callers ? node : NO_ROW;
    while (this.focus !== NO_ROW && !this.scope.total(this.focus)) this.focus = callers[this.focus];
    this.laidOutPx = 0;
    hideTooltip();
    this.surface.repaint();
    this.options.onZoom(this.focus);
  }

  private layOut(widthPx: number, heightPx: number): void {
    const wasZoomed = !this.laidOutPx;
    this.laidOutPx = widthPx;
    this.levels = layoutFlame(this.scope, this.focus, widthPx, this.folds);
    const depth = this.levels.findIndex(([{ node }]) => node === this.focus);
    const topPx = Math.max(0, depth - LEVELS_ABOVE_FOCUS) * LEVEL_PX;
    this.extent.style.height = `${Math.max(topPx, this.levels.length * LEVEL_PX - heightPx)}px`;
    if (wasZoomed) this.element.scrollTop = topPx;
  }

  private paint(pen: CanvasRenderingContext2D, widthPx: number, heightPx: number): void {
    if (this.laidOutPx !== widthPx) this.layOut(widthPx, heightPx);
    pen.textRendering = "optimizeSpeed"; // No ligature makes 0x12 into 0×12.
    const { scrollTop } = this.element;
    const last = Math.min(this.levels.length - 1, (scrollTop + heightPx) / LEVEL_PX);
    for (let depth = Math.floor(scrollTop / LEVEL_PX); depth <= last; depth++)
      for (const bar of this.levels[depth] ?? [])
        this.paintBar(pen, bar, depth * LEVEL_PX - scrollTop);
  }

  private paintBar(pen: CanvasRenderingContext2D, bar: Bar, topPx: number): void {
    const { node, folded, leftPx, widthPx } = bar;
    const { matches, scope } = this;
    const frame = node === NO_ROW ? undefined : this.scope.stacks.frameOf(node);
    const isFunction = frame !== undefined && frame.kind !== FrameKind.Program;
    const isMarked = (part: number) => frame && matches?.(scope.stacks.frameOf(part));
    pen.globalAlpha = !matches || isMarked(node) || folded.some(isMarked) ? 1 : 0.22;
    pen.fillStyle = themeValue(isFunction ? this.options.colorOf(this.scope, node) : "--program");
    pen.fillRect(leftPx, topPx, widthPx > 3 ? widthPx - 1 : widthPx, LEVEL_PX - 1);
    if (widthPx < 6 * TEXT_MARGIN_PX) return;
    pen.fillStyle = themeValue(isFunction ? "--on-series" : "--on-program");
    const roomPx = widthPx - 2 * TEXT_MARGIN_PX;
    // Of a chain of programs, the first says more than the last: "configure ⋯ bash".
    const first =
      folded.length && !isFunction ? `${scope.stacks.frameOf(folded[0]).shortName} ` : "";
    const mark = folded.length ? `${first}⋯ ` : "";
    const name = frame?.shortName ?? "all";
    const fits = pen.measureText(mark + name).width <= roomPx;
    const text = fitText(pen, mark + (fits ? name : name.replace(OUTER_SCOPES, "")), roomPx);
    pen.fillText(text, leftPx + TEXT_MARGIN_PX, topPx + LEVEL_PX / 2);
  }

  private barAt(event: MouseEvent): Bar | undefined {
    const { xPx, yPx } = this.surface.pointOf(event);
    const level = this.levels[Math.floor((yPx + this.element.scrollTop) / LEVEL_PX)] ?? [];
    return level.find(({ leftPx, widthPx }) => xPx >= leftPx && xPx < leftPx + widthPx);
  }

  private explain(event: MouseEvent): void {
    const bar = this.barAt(event);
    this.surface.canvas.style.cursor = bar ? "pointer" : "";
    if (!bar) return hideTooltip();
    const { node, folded } = bar;
    const { scope } = this;
    const frame = node === NO_ROW ? undefined : scope.stacks.frameOf(node);
    const amount = (weight: number) =>
      `${formatWeight(scope.stacks, weight)} (${formatShare(weight, scope.weight)})`;
    const pairs = facts([
      ["Total", amount(scope.total(node))],
      ["Self", frame && amount(scope.self(node))],
      ["Module", frame?.module],
      ["Through", this.describeChain(folded)],
    ]);
    showTooltip(event, element("strong", {}, frame?.name ?? "all"), pairs);
  }

  private describeChain(nodes: number[]): string {
    const names = nodes.map((node) => this.scope.stacks.frameOf(node).shortName);
    if (names.length > MOST_FOLDED_NAMED) names.splice(1, names.length - MOST_FOLDED_NAMED, "…");
    return names.join(" › ");
  }

  private press(event: KeyboardEvent): void {
    const { scope, focus } = this;
    const caller = focus === NO_ROW ? NO_ROW : scope.stacks.callers[focus];
    const siblings = focus === NO_ROW ? [] : scope.callees(caller);
    const targets: Record<string, number | undefined> = {
      ArrowUp: caller,
      ArrowDown: scope.callees(focus)[0],
      ArrowLeft: siblings[siblings.indexOf(focus) - 1],
      ArrowRight: siblings[siblings.indexOf(focus) + 1],
      Escape: NO_ROW,
    };
    const target = targets[event.key];
    if (target === undefined || target === focus) return;
    event.preventDefault();
    event.stopPropagation();
    this.zoomTo(target);
  }
}
