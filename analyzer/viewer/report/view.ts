// What a tab of the report is, and what the report gives it. To add one:
//
// 1. Write a function that makes its data, and give it a row in `parts` in output/report.c.
// 2. Export a View, and give it a row in views.ts. List its files in viewer/meson.build.
//
// A view keeps its own state in the address with shared/url-state.ts, under keys that start with
// its id.

/** A step, or a process with everything below it. */
export interface Selection {
  label: string;
  /** Whether a row of the trace's processes belongs to it. */
  contains(processRow: number): boolean;
}

/** The one selection that all views share. The page's header shows it and can clear it. */
export interface SharedSelection {
  current(): Selection | undefined;
  /** Calls `listener` after each change; if the view is hidden then, when it is next shown. */
  onChange(listener: () => void): void;
  selectProcess(processRow: number): void;
  /** Selects the process and goes to its place on the timeline. */
  showOnTimeline(processRow: number): void;
}

export interface View {
  /** Its name in the address. */
  id: string;
  title: string;
  /** The tab is left out if the page has no part of this name. Read it with partJson(). */
  part: string;
  /** Called once, when the tab is first opened. `panel` has padding, fills the window and scrolls. */
  mount(panel: HTMLElement, selection: SharedSelection): void | Promise<void>;
}
