// The one card that follows the pointer.

import { type Child, element, setChildren } from "./dom";

const GAP_PX = 14;
const tooltip = element("div", { class: "tooltip", role: "tooltip" });

/** Shows `content` beside a point of the window, on the side that has room. */
export function showTooltip(at: { clientX: number; clientY: number }, ...content: Child[]): void {
  setChildren(tooltip, ...content);
  if (!tooltip.isConnected) document.body.append(tooltip);
  const place = (atPx: number, sizePx: number, roomPx: number) =>
    atPx + GAP_PX + sizePx < roomPx ? atPx + GAP_PX : Math.max(0, atPx - GAP_PX - sizePx);
  const leftPx = place(at.clientX, tooltip.offsetWidth, innerWidth);
  const topPx = place(at.clientY, tooltip.offsetHeight, innerHeight);
  tooltip.style.transform = `translate(${leftPx}px, ${topPx}px)`;
}

export function hideTooltip(): void {
  tooltip.remove();
}
