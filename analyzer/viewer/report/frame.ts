// The page around the views: its header, the tabs and the selection.

import { button, element, setChildren } from "../shared/dom";
import { hideTooltip } from "../shared/tooltip";
import type { Session } from "./session";
import type { SharedSelection, View } from "./view";

class Tab {
  readonly button: HTMLButtonElement;
  readonly panel: HTMLElement;
  private isMounted = false;
  private missedSelection = false;
  private readonly selectionListeners: (() => void)[] = [];

  constructor(
    readonly view: View,
    private readonly session: Session,
  ) {
    const id = `${view.id}-panel`;
    const open = () => session.openView(view.id);
    this.button = button(view.title, open, { role: "tab", "aria-controls": id });
    this.panel = element("div", { id, role: "tabpanel", "aria-label": view.title });
    session.on("selection", () => {
      this.missedSelection = true;
      this.catchUp();
    });
  }

  setShown(isShown: boolean): void {
    this.button.setAttribute("aria-selected", String(isShown));
    this.button.tabIndex = isShown ? 0 : -1;
    this.panel.hidden = !isShown;
    this.catchUp();
    if (isShown && !this.isMounted) void this.mount();
  }

  private catchUp(): void {
    if (this.panel.hidden || !this.missedSelection) return;
    this.missedSelection = false;
    for (const listener of this.selectionListeners) listener();
  }

  private async mount(): Promise<void> {
    const { session, panel } = this;
    const selection: SharedSelection = {
      current: () => session.selection(),
      onChange: (listener) => void this.selectionListeners.push(listener),
      selectProcess: (row) => session.selectProcess(row),
      showOnTimeline: (row) => session.showProcess(row),
    };
    this.isMounted = true;
    panel.setAttribute("aria-busy", "true");
    try {
      await this.view.mount(panel, selection);
    } catch (error) {
      panel.prepend(element("p", { class: "notice" }, `This view failed: ${String(error)}`));
      throw error;
    } finally {
      panel.removeAttribute("aria-busy");
    }
  }
}

function tabList(tabs: Tab[]): HTMLElement {
  const list = element("nav", { role: "tablist" }, ...tabs.map((tab) => tab.button));
  list.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by || event.altKey) return;
    const at = tabs.findIndex((tab) => tab.button === event.target);
    const next = tabs[(at + by + tabs.length) % tabs.length].button;
    next.click();
    next.focus();
    event.stopPropagation();
  });
  return list;
}

function selectionChip(session: Session): HTMLElement {
  const chip = element("div", { class: "selection-chip", role: "status" });
  const show = () => {
    session.openView("timeline");
    session.zoomToSelection();
  };
  const update = () => {
    const label = session.selection()?.label;
    chip.hidden = label === undefined;
    setChildren(
      chip,
      button(label, show, { class: "link", title: "Show the selection on the timeline" }),
      button("✕", () => session.selectStep(undefined), {
        class: "link",
        "aria-label": "Clear the selection",
      }),
    );
  };
  session.on("selection", update);
  update();
  return chip;
}

export function mountFrame(session: Session, views: View[]): void {
  const tabs = views.map((view) => new Tab(view, session));
  document.body.append(
    element(
      "header",
      { class: "top" },
      element("span", { class: "brand" }, "toolprof"),
      tabList(tabs),
      selectionChip(session),
    ),
    element("main", {}, ...tabs.map((tab) => tab.panel)),
  );

  const showView = () => {
    const shown = tabs.find((tab) => tab.view.id === session.view) ?? tabs[0];
    hideTooltip();
    for (const tab of tabs) if (tab !== shown) tab.setShown(false);
    shown.setShown(true);
  };
  session.on("view", showView);
  showView();

  addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape" || target instanceof HTMLInputElement) return;
    if (session.selection()) session.selectStep(undefined);
    else session.setFocus(undefined);
  });
}
