// Reports of real and generated builds, and ways to point at what their canvases show.

import { cpSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { painted } from "./harness";
import { BUILD, FIXTURES, TOOLPROF, run, scratchFolder, toolprof } from "./tools";

export interface Row {
  id: number;
  name: string;
  argv: string[];
  start_ns: number;
  end_ns: number;
  spans: { name: string; start_ns: number; end_ns: number }[];
}

export interface Report {
  folder: string;
  path: string;
  wallS: number;
  rows: Row[];
}

/** Reads build.toolprof, whose report is build.html. */
function reportIn(folder: string): Report {
  const lines = toolprof(folder, "export", "--format", "processes").split("\n").filter(Boolean);
  const rows = lines.map((line) => JSON.parse(line) as Row);
  const wallS = rows.reduce((latest, row) => Math.max(latest, row.end_ns), 0) / 1e9;
  return { folder, path: join(folder, "build.html"), wallS, rows };
}

export function record(
  command: string[],
  status = 0,
  folder = scratchFolder(),
  ...flags: string[]
): Report {
  run(folder, [TOOLPROF, "record", "-q", ...flags, "--", ...command], status);
  return reportIn(folder);
}

let sample: Report | undefined;

/** Of `make` in fixtures/report. */
export function sampleReport(): Report {
  if (sample) return sample;
  const folder = scratchFolder();
  cpSync(join(FIXTURES, "report"), folder, { recursive: true });
  return (sample = record(["make"], 0, folder));
}

/** `noise` is the number of random letters in each name. */
export function generatedPage(processes: number, hosts: number, noise = 0): string {
  const folder = scratchFolder();
  const generator = join(BUILD, "tests", "bench", "generate_trace");
  run(folder, [generator, `${processes}`, "4", `${hosts}`, "build.toolprof", `${noise}`]);
  toolprof(folder, "report", "build.toolprof", "-o", "build.html");
  return join(folder, "build.html");
}

export const rowWith = ({ rows }: Report, ...words: string[]) =>
  rows.filter(({ argv }) => words.every((word) => argv.includes(word)))[0];

/** The middle of a row, as a part of the whole build. */
export const middleOf = (report: Report, row: Row) =>
  (row.start_ns + row.end_ns) / 2e9 / report.wallS;

export const canvasOf = (page: Page, track: string) => page.locator(`.track.${track} canvas`);
export const details = (page: Page) => page.getByRole("complementary", { name: "Details" });

export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const openTab = (page: Page, name: string) =>
  page.getByRole("tab", { name, exact: true }).click();
export const titled = (page: Page, name: string) =>
  details(page).getByRole("heading", { name, exact: true }).waitFor();

const LANE_PX = 19;

/** A place on a canvas: a part of its width, in the middle of a lane. */
export async function spot(canvas: Locator, across: number, lane = 0) {
  await canvas.waitFor();
  await painted(canvas.page());
  const widthPx = await canvas.evaluate((element) => element.clientWidth);
  return { position: { x: across * widthPx, y: (lane + 0.5) * LANE_PX } };
}

/** The colours of a column of pixels, from the top, as "#rrggbbaa". */
export async function columnAt(canvas: Locator, across: number): Promise<string[]> {
  await canvas.waitFor();
  await painted(canvas.page());
  return canvas.evaluate((element: HTMLCanvasElement, part) => {
    const image = element
      .getContext("2d")
      ?.getImageData(part * element.width, 0, 1, element.height);
    const digits = [...(image?.data ?? [])].map((byte) => byte.toString(16).padStart(2, "0"));
    return (digits.join("").match(/.{8}/g) ?? []).map((pixel) => `#${pixel}`);
  }, across);
}

/** A colour of the style sheet, as columnAt() gives it. */
export function themeColor(page: Page, property: string): Promise<string> {
  return page.evaluate(
    (name) => `${getComputedStyle(document.body).getPropertyValue(name).trim()}ff`,
    property,
  );
}

/** Waits until what follows the "#" satisfies `isReady`, and returns it. */
export async function stateWhen(page: Page, isReady: (state: Record<string, string>) => unknown) {
  const read = (url: URL) => Object.fromEntries(new URLSearchParams(url.hash.slice(1)));
  await page.waitForURL((url) => Boolean(isReady(read(url))));
  return read(new URL(page.url()));
}

export interface Written {
  text: string;
  left: number;
  right: number;
  middle: number;
}

/** The text that a canvas writes when it is next painted, which this makes happen. */
export async function writtenOn(canvas: Locator): Promise<Written[]> {
  await canvas.waitFor();
  await painted(canvas.page());
  return canvas.evaluate(async (element: HTMLCanvasElement) => {
    const written: Written[] = [];
    const pen = element.getContext("2d");
    if (!pen) return written;
    const fillText = pen.fillText.bind(pen);
    pen.fillText = (text, x, middle) => {
      const box = pen.measureText(text);
      const [left, right] = [x - box.actualBoundingBoxLeft, x + box.actualBoundingBoxRight];
      written.push({ text, left, right, middle });
    };
    element.style.width = `${element.clientWidth - 1}px`;
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    pen.fillText = fillText;
    return written;
  });
}
