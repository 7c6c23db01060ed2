// Wheel, drag and keys, turned into changes of the range in view.

import type { Surface } from "../../shared/canvas";
import { hideTooltip } from "../../shared/tooltip";
import type { Session } from "../session";
import { lengthOf, pan, toTime, zoom } from "./range";

const CLICK_SLOP_PX = 4;
const WHEEL_LINE_PX = 30;
const ZOOM_PER_WHEEL_PX = 0.002;
const KEY_ZOOM = 1.5;
const KEY_PAN = 0.15;

export interface Point {
  xPx: number;
  yPx: number;
}

export interface PointerActions {
  /** At the start of a drag. What it returns is called at each move. */
  drag: (from: Point) => (to: Point) => void;
  hover?: (at: Point, event: PointerEvent) => void;
  click?: (at: Point) => void;
}

export function followPointer(surface: Surface, actions: PointerActions): void {
  const { canvas } = surface;
  let pressed: Point | undefined;
  let dragTo: ((to: Point) => void) | undefined;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    [pressed, dragTo] = [surface.pointOf(event), undefined];
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const at = surface.pointOf(event);
    if (!pressed) return actions.hover?.(at, event);
    if (Math.hypot(at.xPx - pressed.xPx, at.yPx - pressed.yPx) > CLICK_SLOP_PX) {
      dragTo ??= actions.drag(pressed);
      hideTooltip();
    }
    dragTo?.(at);
  });
  canvas.addEventListener("lostpointercapture", () => (pressed = undefined));
  canvas.addEventListener("pointerleave", hideTooltip);
  canvas.addEventListener("click", (event) => dragTo || actions.click?.(surface.pointOf(event)));
}

/** A drag that pulls the timeline along, and `scroller` with it. */
export function panningDrag(
  surface: Surface,
  session: Session,
  scroller?: HTMLElement,
): PointerActions["drag"] {
  return (from) => {
    const { range } = session;
    const scrollPx = scroller?.scrollTop ?? 0;
    return (to) => {
      session.setRange(pan(range, ((from.xPx - to.xPx) * lengthOf(range)) / surface.widthPx));
      scroller?.scrollTo(0, scrollPx + from.yPx - to.yPx);
    };
  };
}

/** The wheel zooms about the pointer. Sideways it pans, and with Shift it scrolls `scroller`. */
export function zoomOnWheel(surface: Surface, session: Session, scroller?: HTMLElement): void {
  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    hideTooltip();
    const unitPx = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
    const [acrossPx, downPx] = [event.deltaX * unitPx, event.deltaY * unitPx];
    const { range } = session;
    if (event.shiftKey) {
      scroller?.scrollBy(0, downPx || acrossPx);
    } else if (Math.abs(acrossPx) > Math.abs(downPx)) {
      session.setRange(pan(range, (acrossPx * lengthOf(range)) / surface.widthPx));
    } else {
      const anchorS = toTime(range, surface.widthPx, surface.pointOf(event).xPx);
      session.setRange(zoom(range, Math.exp(downPx * ZOOM_PER_WHEEL_PX), anchorS));
    }
  };
  surface.canvas.addEventListener("wheel", onWheel, { passive: false });
}

export function zoomBy(session: Session, direction: "in" | "out"): void {
  const { range } = session;
  const factor = direction === "in" ? 1 / KEY_ZOOM : KEY_ZOOM;
  session.setRange(zoom(range, factor, (range.startS + range.endS) / 2));
}

/** What a key does to the range, if anything. */
export function rangeKeyAction(session: Session, key: string): (() => void) | undefined {
  const panBy = (part: number) => () =>
    session.setRange(pan(session.range, part * lengthOf(session.range)));
  const actions: [string[], () => void][] = [
    [["+", "=", "w"], () => zoomBy(session, "in")],
    [["-", "s"], () => zoomBy(session, "out")],
    [["ArrowLeft", "a"], panBy(-KEY_PAN)],
    [["ArrowRight", "d"], panBy(KEY_PAN)],
    [["0"], () => session.setRange(undefined)],
    [["f"], () => session.zoomToSelection()],
  ];
  return actions.find(([keys]) => keys.includes(key.length > 1 ? key : key.toLowerCase()))?.[1];
}
