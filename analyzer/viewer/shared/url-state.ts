// What the reader is looking at, kept after the "#" of the address so that it survives a reload
// and can be sent to someone. Values after a "?" count as defaults.

/** Browsers refuse to change the address many times a second. */
const WRITE_DELAY_MS = 150;

const defaults = new URLSearchParams(location.search);
const values = new URLSearchParams(location.hash.slice(1));
let pendingWrite: number | undefined;

/** Marks the entries of the history that this page wrote. */
const OWN = "toolprof";

/** With no "#" while there is nothing to keep. */
const address = () => location.href.split("#")[0] + `#${values.toString()}`.replace(/^#$/, "");

function flush(): void {
  clearTimeout(pendingWrite);
  history.replaceState(OWN, "", address());
}

export function getState(key: string): string | undefined {
  return values.get(key) ?? defaults.get(key) ?? undefined;
}

/** Undefined unless the value is a number. */
export function getNumberState(key: string): number | undefined {
  const value = Number.parseFloat(getState(key) ?? "");
  return Number.isFinite(value) ? value : undefined;
}

/** An empty or undefined value removes the key. */
export function setState(key: string, value: string | number | undefined): void {
  const text = String(value ?? "");
  if (text || defaults.has(key)) values.set(key, text);
  else values.delete(key);
  clearTimeout(pendingWrite);
  pendingWrite = window.setTimeout(flush, WRITE_DELAY_MS);
}

/** Call before a change that the Back button should undo. */
export function checkpointState(): void {
  flush();
  history.pushState(OWN, "", address());
}

/**
 * Back and Forward restore `keys` and then call `listener`; filters and the like stay as they are.
 * An address that was typed or pasted may change anything, so the page starts again from it.
 */
export function followHistory(keys: string[] = [], listener?: () => void): void {
  flush();
  addEventListener("popstate", ({ state }) => {
    clearTimeout(pendingWrite);
    if (state !== OWN) return location.reload();
    const restored = new URLSearchParams(location.hash.slice(1));
    for (const key of keys) setState(key, restored.get(key) ?? undefined);
    flush();
    listener?.();
  });
}
