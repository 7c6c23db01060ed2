// Search, the filter of short bars, and buttons for those who do not know the gestures.

import { button, element, searchBox } from "../../shared/dom";
import { formatCount, formatCountOf } from "../../shared/format";
import { getNumberState, getState, setState } from "../../shared/url-state";
import { CRITICAL_FOCUS } from "../focus";
import type { Session } from "../session";
import { zoomBy } from "./gestures";
import type { Panes } from "./panes";
import { search } from "./search";

/** In milliseconds. Emscripten's profiler has the same name for it. */
const HIDE_KEY = "hideBlocksSmallerThan";

export const shortestShownS = () => Math.max(0, getNumberState(HIDE_KEY) ?? 0) / 1000;

function searchControls(session: Session, panes: Panes): HTMLElement[] {
  const status = element("span", { class: "muted", role: "status" });
  let rows: number[] = [];
  let at = -1;
  let searching: Promise<void>;
  const find = async (query: string) => {
    const matches = await search(session.build, query);
    if (query !== box.value) return;
    [rows, at] = [matches?.rows ?? [], -1];
    panes.setMatches(matches);
    const hint = rows.length ? "; Enter goes to the next" : "";
    status.textContent = matches ? formatCountOf(rows.length, "match", "matches") + hint : "";
  };
  const goToNext = (by: number) => {
    if (!rows.length) return;
    at = at < 0 && by < 0 ? rows.length - 1 : (at + by + rows.length) % rows.length;
    status.textContent = `${formatCount(at + 1)} of ${formatCount(rows.length)}`;
    session.showProcess(rows[at]);
  };

  const seek = (query: string) => {
    setState("find", query);
    searching = find(query);
  };

  const box = searchBox("Search names and commands", getState("find") ?? "", seek);
  box.addEventListener("keydown", ({ key, shiftKey }) => {
    if (key === "Enter") void searching.then(() => goToNext(shiftKey ? -1 : 1));
    if (key === "Escape") box.blur();
  });
  // What a search has left bright would hide what a finding points at.
  let { focusId } = session;
  session.on("focus", () => {
    const isNew = session.focusId !== undefined && session.focusId !== focusId;
    focusId = session.focusId;
    if (isNew) seek((box.value = ""));
  });
  searching = find(box.value);
  return [box, status];
}

function hideControl(panes: Panes): HTMLElement {
  const value = String(shortestShownS() ? getNumberState(HIDE_KEY) : "");
  const box = element("input", { type: "number", min: "0", step: "any", placeholder: "0", value });
  box.addEventListener("input", () => {
    setState(HIDE_KEY, box.value);
    panes.hideShorterThan(shortestShownS());
  });
  return element("label", { class: "hide-short" }, "Hide bars under ", box, " ms");
}

function criticalToggle(session: Session): HTMLElement {
  const isOn = () => session.focusId === CRITICAL_FOCUS;
  const toggle = button("Critical path", () =>
    session.setFocus(isOn() ? undefined : CRITICAL_FOCUS),
  );
  const update = () => toggle.setAttribute("aria-pressed", String(isOn()));
  session.on("focus", update);
  update();
  return toggle;
}

export function toolbar(session: Session, panes: Panes): HTMLElement {
  return element(
    "div",
    { class: "toolbar" },
    ...searchControls(session, panes),
    hideControl(panes),
    session.build.steps.count > 0 && criticalToggle(session),
    element(
      "span",
      { class: "button-group" },
      button("−", () => zoomBy(session, "out"), { "aria-label": "Zoom out" }),
      button("+", () => zoomBy(session, "in"), { "aria-label": "Zoom in" }),
      button("Fit", () => session.setRange(undefined), { title: "See the whole build" }),
    ),
  );
}
