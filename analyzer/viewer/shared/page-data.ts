// Reads the JSON that output/page.c embedded in the page.

export function pageData<Data>(): Promise<Data> {
  return Promise.resolve(JSON.parse(document.getElementById("data")?.textContent ?? "null") as Data);
}
