// The rows above the bars: the strip of the whole build, the time axis and the curves.

import { Surface, themeValue } from "../../shared/canvas";
import { type Child, element } from "../../shared/dom";
import { formatDuration } from "../../shared/format";
import { showTooltip } from "../../shared/tooltip";
import type { Session } from "../session";
import { type Point, followPointer, panningDrag, zoomOnWheel } from "./gestures";
import { type Curve, paintAxis, paintCurve, paintGrid, paintMoment } from "./paint-curves";
import { type Range, lengthOf, pan, toPx, toTime } from "./range";

const HANDLE_REACH_PX = 6;

/** A row of the timeline: a title in the margin, and a body whose width is the time axis. */
export function track(name: string, title: Child[], body: HTMLElement): HTMLElement {
  const margin = element("div", { class: "track-title" }, ...title);
  return element("div", { class: `track ${name}` }, margin, body);
}

function plainTrack(name: string, title: Child[], surface: Surface, session: Session) {
  session.on("range", () => surface.repaint());
  return track(name, title, element("div", { class: "track-body" }, surface.canvas));
}

export function axisTrack(session: Session): HTMLElement {
  const surface = new Surface({ "aria-hidden": "true" }, (pen, widthPx, heightPx) =>
    paintAxis(pen, session.range, widthPx, heightPx),
  );
  zoomOnWheel(surface, session);
  followPointer(surface, { drag: panningDrag(surface, session) });
  return plainTrack("axis", [], surface, session);
}

export function curveTrack(session: Session, title: string, curve: Curve): HTMLElement {
  let momentS = session.focus?.momentS;
  const surface = new Surface({ role: "img", "aria-label": title }, (pen, widthPx, heightPx) => {
    const { range } = session;
    paintGrid(pen, range, widthPx, heightPx);
    paintCurve(pen, curve, range, widthPx, heightPx);
    if (momentS !== undefined) paintMoment(pen, toPx(range, widthPx, momentS), heightPx, "--text");
  });
  session.on("focus", () => {
    momentS = session.focus?.momentS;
    surface.repaint();
  });
  zoomOnWheel(surface, session);
  followPointer(surface, {
    drag: panningDrag(surface, session),
    hover({ xPx }, event) {
      const [fromS, toS] = [xPx, xPx + 1].map((px) => toTime(session.range, surface.widthPx, px));
      const value = element("strong", {}, `${title}: ${curve.format(curve.valueOver(fromS, toS))}`);
      showTooltip(event, value, `${formatDuration(fromS)} into the build`);
    },
  });
  return plainTrack("curve", [title, element("small", {}, curve.scale)], surface, session);
}

/** The whole build, with a window on the range in view that can be moved, resized and drawn anew. */
export function stripTrack(session: Session, curve: Curve): HTMLElement {
  const whole: Range = { startS: 0, endS: session.build.wallS };
  const edgesPx = (widthPx: number) =>
    [session.range.startS, session.range.endS].map((timeS) => toPx(whole, widthPx, timeS));
  const attributes = { role: "img", "aria-label": "Whole build" };
  const surface = new Surface(attributes, (pen, widthPx, heightPx) => {
    const [leftPx, rightPx] = edgesPx(widthPx);
    pen.fillStyle = themeValue("--accent-wash");
    pen.fillRect(leftPx, 0, rightPx - leftPx, heightPx);
    pen.globalAlpha = 0.4;
    paintCurve(pen, curve, whole, widthPx, heightPx);
    pen.strokeStyle = pen.fillStyle = themeValue("--accent");
    pen.globalAlpha = 1;
    pen.strokeRect(leftPx + 0.5, 0.5, Math.max(rightPx - leftPx - 1, 0), heightPx - 1);
    for (const xPx of [leftPx, rightPx])
      pen.fillRect(Math.max(0, Math.min(xPx - 2, widthPx - 4)), heightPx / 4, 4, heightPx / 2);
  });

  const timeAt = ({ xPx }: Point) => Math.max(0, toTime(whole, surface.widthPx, xPx));
  const partAt = ({ xPx }: Point) => {
    const [leftPx, rightPx] = edgesPx(surface.widthPx);
    const isWithin = xPx > leftPx && xPx < rightPx && rightPx - leftPx < surface.widthPx - 1;
    if (isWithin && rightPx - leftPx < 3 * HANDLE_REACH_PX) return "window";
    if (Math.abs(xPx - leftPx) <= HANDLE_REACH_PX) return "start";
    if (Math.abs(xPx - rightPx) <= HANDLE_REACH_PX) return "end";
    return isWithin ? "window" : "elsewhere";
  };
  const cursors = { start: "ew-resize", end: "ew-resize", window: "grab", elsewhere: "crosshair" };
  followPointer(surface, {
    hover: (at) => (surface.canvas.style.cursor = cursors[partAt(at)]),
    click(at) {
      const { range } = session;
      session.setRange(pan(range, timeAt(at) - range.startS - lengthOf(range) / 2));
    },
    drag(from) {
      const { range } = session;
      const part = partAt(from);
      if (part === "window") return (to) => session.setRange(pan(range, timeAt(to) - timeAt(from)));
      const fixedS = { start: range.endS, end: range.startS, elsewhere: timeAt(from) }[part];
      return (to) => {
        const movedS = Math.min(timeAt(to), whole.endS);
        session.setRange({ startS: Math.min(fixedS, movedS), endS: Math.max(fixedS, movedS) });
      };
    },
  });
  const length = element("small", {}, formatDuration(session.build.summary.wall_s));
  return plainTrack("strip", ["Whole build", length], surface, session);
}
