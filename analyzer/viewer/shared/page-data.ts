// Reads what output/page.c embedded in the page. Each part is unpacked only when it is asked for.

const holderOf = (name: string) => document.getElementById(name === "data" ? name : `part-${name}`);

export function hasPart(name: string): boolean {
  return holderOf(name) !== null;
}

function decodeBase64(text: string): Uint8Array<ArrayBuffer> {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

function inflate(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const { readable, writable } = new DecompressionStream("deflate");
  const writer = writable.getWriter();
  void writer.write(bytes).then(() => writer.close());
  return new Response(readable).text();
}

/** What page_append_json() was given. */
export async function partJson<Data>(name: string): Promise<Data> {
  const holder = holderOf(name);
  if (!holder) throw new Error(`the page has no part named ${name}`);
  const isPlain = holder.getAttribute("type") === "application/json";
  const text = holder.textContent;
  return JSON.parse(isPlain ? text : await inflate(decodeBase64(text))) as Data;
}

/** The `data` of the page. */
export function pageData<Data>(): Promise<Data> {
  return partJson<Data>("data");
}
