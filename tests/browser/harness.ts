// Tests of pages in real Chromium. Each fails on a console error or a request to the network.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { CHROMIUM, LAPTOP, launchBrowser } from "./tools";

/** Long enough for a loaded machine. */
const PATIENCE_MS = 60_000;

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

/** Opens a file; `suffix` is the "?..." or "#..." of its address. */
export type Open = (path: string, suffix?: string) => Promise<Page>;

export function browserTest(name: string, body: (open: Open) => Promise<void>): void {
  test(name, { skip: !CHROMIUM && !process.env.CI && "needs chromium" }, async () => {
    const context = await (
      await (browser ??= launchBrowser())
    ).newContext({
      viewport: LAPTOP,
      offline: true,
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const faults: string[] = [];
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("weberror", (fault) => faults.push(String(fault.error().stack)));
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (request) => {
      if (!/^(file|data|blob):/.test(request.url())) faults.push(`requested ${request.url()}`);
    });
    try {
      await body(async (path, suffix = "") => {
        const page = await context.newPage();
        await page.goto(pathToFileURL(path).href + suffix);
        return page;
      });
    } finally {
      await context.close();
      assert.deepEqual(faults, []);
    }
  });
}

/** Waits until what was asked for so far has been painted. */
export async function painted(page: Page): Promise<void> {
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}
