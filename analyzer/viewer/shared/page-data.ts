// Reads what output/page.c embedded in the page. Each part is unpacked only when it is asked for.

const holderOf = (name: string) => document.getElementById(name === "data" ? name : `part-${name}`);

export function hasPart(name: string): boolean {
  return holderOf(name) !== null;
}

function unpack(name: string): Response {
  const holder = holderOf(name);
  if (!holder) throw new Error(`the page has no part named ${name}`);
  if (holder.getAttribute("type") === "application/json") return new Response(holder.textContent);
  const text = atob(holder.textContent);
  const deflated = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
  return new Response(new Response(deflated).body?.pipeThrough(new DecompressionStream("deflate")));
}

/** What page_append_bytes() was given. */
export function partBytes(name: string): Promise<ArrayBuffer> {
  return unpack(name).arrayBuffer();
}

/** What page_append_json() was given. */
export function partJson<Data>(name: string): Promise<Data> {
  return unpack(name).json() as Promise<Data>;
}

/** The `data` of the page. */
export function pageData<Data>(): Promise<Data> {
  return partJson<Data>("data");
}
