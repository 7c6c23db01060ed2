// The colours of the report as Chromium resolves them, in both schemes.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { kindProperty, phaseProperties } from "../../analyzer/viewer/report/palette";
import { type Open, browserTest } from "./harness";
import { record } from "./reports";

/** In OKLab, times 100. About 2 is just noticeable. */
const LEAST_DISTANCE = 8;
/** WCAG's level AA. */
const LEAST_CONTRAST = { text: 4.5, shape: 3 };

const FILLS = [...Array(10).keys(), "rest"].map((name) => `--series-${name}`);

/** Of linear RGB, by Machado, Oliveira and Fernandes (2009), at full severity. */
// prettier-ignore
const VISIONS = {
  "full colour": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
  protanopia: [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
  deuteranopia: [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.01182, 0.04294, 0.968881]],
  tritanopia: [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.3039]],
};

const dot = (a: number[], b: number[]) => a.reduce((sum, value, i) => sum + value * b[i], 0);

/** The three coordinates of a CSS colour in another space. */
function convert(page: Page, color: string, space: "srgb-linear" | "oklab"): Promise<number[]> {
  return page.evaluate((mix) => {
    document.body.style.color = mix;
    return (getComputedStyle(document.body).color.match(/-?\d[\d.e-]*/g) ?? []).map(Number);
  }, `color-mix(in ${space}, ${color}, ${color})`);
}

const linear = (page: Page, property: string) => convert(page, `var(${property})`, "srgb-linear");

async function inBothSchemes(open: Open, check: (page: Page) => Promise<string[]>): Promise<void> {
  const page = await open(record(["true"]).path);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    assert.deepEqual(await check(page), [], colorScheme);
  }
}

browserTest("any two fills differ for readers with each kind of colour blindness", (open) =>
  inBothSchemes(open, async (page) => {
    const fills = [...FILLS, "--program"];
    const faults = [];
    for (const [vision, matrix] of Object.entries(VISIONS)) {
      const seen: number[][] = [];
      for (const fill of fills) {
        const rgb = await linear(page, fill);
        const shown = matrix.map((row) => Math.max(0, Math.min(dot(row, rgb), 1)));
        const lab = await convert(page, `color(srgb-linear ${shown.join(" ")})`, "oklab");
        assert.equal(lab.length, 3);
        for (const [i, other] of seen.entries()) {
          const distance = 100 * Math.hypot(...lab.map((value, axis) => value - other[axis]));
          if (distance < LEAST_DISTANCE) faults.push(`${vision}: ${fill} ${fills[i]} ${distance}`);
        }
        seen.push(lab);
      }
    }
    return faults;
  }),
);

browserTest("text and marks stand out from what is behind them", (open) =>
  inBothSchemes(open, async (page) => {
    const { text, shape } = LEAST_CONTRAST;
    const grounds = ["--background", "--surface", "--accent-wash"];
    const pairs: [inks: string[], grounds: string[], least: number][] = [
      [["--text", "--muted", "--accent", "--danger", "--warning"], grounds, text],
      [["--warning"], ["--warning-wash"], text],
      [["--text"], ["--border"], text],
      [["--on-series"], FILLS, text],
      [["--on-program"], ["--program"], text],
      [["--curve", "--selected"], ["--background"], shape],
    ];
    const light = async (property: string) =>
      dot(await linear(page, property), [0.2126, 0.7152, 0.0722]) + 0.05;
    const faults = [];
    for (const [inks, behind, least] of pairs)
      for (const ink of inks)
        for (const ground of behind) {
          const ratio = (await light(ink)) / (await light(ground));
          if (!(Math.max(ratio, 1 / ratio) >= least)) faults.push(`${ink} on ${ground}: ${ratio}`);
        }
    return faults;
  }),
);

test("a phase has the colour of its tool, and those of a split file take spare ones", () => {
  const colors = phaseProperties(["mine", "link", "preprocess", "yours", "other"]);
  assert.equal(colors[1], kindProperty("linker"));
  assert.equal(colors[4], "--series-rest");
  assert.equal(new Set(colors).size, 5);
  assert.ok(colors.every((color) => FILLS.includes(color)));
});
