// time-page.ts PAGE.html: prints, as JSON, how long a report takes to open and to draw a frame.

import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { LAPTOP, launchBrowser } from "../browser/tools";

const FRAMES = 120;
const PATIENCE_MS = 300_000;

/** From the start of navigation until the first frame after the view is complete. */
async function open(browser: Browser, address: string): Promise<[Page, number]> {
  const page = await browser.newPage({ viewport: LAPTOP });
  await page.addInitScript(() => {
    const poll = () => {
      if (!document.querySelector("main") || document.querySelector("[aria-busy]"))
        requestAnimationFrame(poll);
      else requestAnimationFrame(() => (document.body.dataset.openMs = `${performance.now()}`));
    };
    poll();
  });
  await page.goto(address, { timeout: PATIENCE_MS });
  const openMs = await page
    .locator("[data-open-ms]")
    .getAttribute("data-open-ms", { timeout: PATIENCE_MS });
  return [page, Number(openMs) / 1000];
}

/** Zooms in 40-fold, pans, and zooms out again, by one wheel event a frame. */
function frameS(page: Page): Promise<number> {
  return page.locator(".pane.steps canvas").evaluate(async (canvas, frames) => {
    const moves = [{ deltaY: -46 }, { deltaX: 30 }, { deltaY: 46 }];
    const startMs = performance.now();
    for (let frame = 0; frame < frames; frame++) {
      const move = moves[Math.floor((moves.length * frame) / frames)];
      canvas.dispatchEvent(new WheelEvent("wheel", { ...move, clientX: 500 }));
      await new Promise(requestAnimationFrame);
    }
    return (performance.now() - startMs) / frames / 1000;
  }, FRAMES);
}

async function main(path: string): Promise<void> {
  // Without these, any frame that is fast enough takes a sixtieth of a second.
  const browser = await launchBrowser("--disable-frame-rate-limit", "--disable-gpu-vsync");
  const address = pathToFileURL(path).href;
  await (await browser.newPage()).close();
  const [overview, overviewS] = await open(browser, address);
  await overview.close();
  const [timeline, timelineS] = await open(browser, `${address}#view=timeline`);
  const times = { overview_s: overviewS, timeline_s: timelineS, frame_s: await frameS(timeline) };
  console.log(JSON.stringify(times));
  await browser.close();
}

void main(process.argv[2]);
