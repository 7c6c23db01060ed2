// What the reader is looking at, kept after the "#" of the address so that it survives a reload
// and can be sent to someone. Values after a "?" count as defaults.

/** Browsers refuse to change the address many times a second. */
const WRITE_DELAY_MS = 150;

const defaults = new URLSearchParams(location.search);
let values = new URLSearchParams(location.hash.slice(1));
let pendingWrite: number | undefined;

const address = () => `#${values.toString()}`;

function flush(): void {
  clearTimeout(pendingWrite);
  history.replaceState(null, "", address());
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
  history.pushState(null, "", address());
}

/** Calls `listener` when the address changes from outside: by Back, Forward or an edit. */
export function onStateChange(listener: () => void): void {
  addEventListener("popstate", listener);
}

onStateChange(() => {
  clearTimeout(pendingWrite);
  values = new URLSearchParams(location.hash.slice(1));
});
