// Flame graphs, call graphs and the report's views of them.

import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { Camera } from "../../analyzer/viewer/callgraph/camera";
import { layoutFlame } from "../../analyzer/viewer/profile/flame-layout";
import { FrameKind, NO_ROW, Scope, Stacks } from "../../analyzer/viewer/profile/stacks";
import { browserTest, painted } from "./harness";
import { writtenOn } from "./reports";
import { FIXTURES, TOOLPROF, run, scratchFolder, toolprof } from "./tools";

const HOSTILE = "</script><img/src=x/onerror=alert(1)>";

/** a 1; a > b 2; a > b > a 3; a > c 6. */
function smallStacks(): Stacks {
  return new Stacks({
    unit: "hits",
    estimated: false,
    samplesInAll: 4,
    frames: ["a", "b", "c"].map((name) => [name, 0, "", 0]),
    callerDistances: [0, 1, 1, 3],
    nodeFrames: Int32Array.of(0, 1, 0, 2),
    samples: [1, 2, 3, 6].map((weight, node) => ({ node, owner: 0, segment: 0, weight })),
  });
}

function rowsOf(place: Locator): Promise<string[]> {
  return place
    .locator("tbody tr")
    .allInnerTexts()
    .then((rows) => rows.map((row) => row.trim().replace(/\s+/g, " ")));
}

/** What the tooltip says at a fraction of a canvas's width, and so many pixels down. */
async function pointAt(page: Page, canvas: Locator, across: number, yPx: number): Promise<string> {
  await painted(page);
  const box = await canvas.boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + across * box.width, box.y + yPx);
  return (await page.getByRole("tooltip").innerText()).replace(/\s+/g, " ");
}

test("a scope counts recursion once", () => {
  const stacks = smallStacks();
  const scope = new Scope(stacks, stacks.samples);
  const rows = scope.functions().map(({ frame, self, total }) => `${frame.name} ${self} ${total}`);
  assert.deepEqual(rows, ["a 4 12", "b 2 5", "c 6 6"]);
  assert.equal(
    scope.weightWith(({ name }) => name !== "c"),
    12,
  );
});

test("bars are as wide as their share of the focus, the widest first", () => {
  const stacks = smallStacks();
  const levels = (focus: number) =>
    layoutFlame(new Scope(stacks, stacks.samples), focus, 120, false).map((level) =>
      level.map(({ node, leftPx, widthPx }) => `${node}@${leftPx}+${widthPx}`).join(" "),
    );
  assert.deepEqual(levels(NO_ROW), ["-1@0+120", "0@0+120", "3@0+60 1@60+50", "2@60+30"]);
  assert.deepEqual(levels(1), ["-1@0+120", "0@0+120", "1@0+120", "2@0+72"]);
});

test("a chain that passes its weight on folds into its last function", () => {
  const stacks = smallStacks();
  const [, level] = layoutFlame(new Scope(stacks, [stacks.samples[2]]), NO_ROW, 120, true);
  assert.deepEqual(level, [{ node: 2, folded: [0, 1], leftPx: 0, widthPx: 120 }]);
  assert.equal(layoutFlame(new Scope(stacks, stacks.samples), NO_ROW, 120, true).length, 4);
});

test("a chain of programs folds too, but not into a function", () => {
  const kinds = [FrameKind.Program, FrameKind.Program, FrameKind.Function];
  const stacks = new Stacks({
    ...smallStacks().data,
    frames: kinds.map((kind) => ["", 0, "", kind]),
    callerDistances: [0, 1, 1],
    nodeFrames: Int32Array.of(0, 1, 2),
  });
  const levels = layoutFlame(new Scope(stacks, [stacks.samples[2]]), NO_ROW, 120, true);
  assert.deepEqual(
    levels.map(([{ node }]) => node),
    [NO_ROW, 1, 2],
  );
});

test("the lens magnifies its middle and leaves what is far away", () => {
  const camera = Object.assign(new Camera(), { widthPx: 1000, heightPx: 1000, scale: 0.1 });
  camera.lens = { x: 500, y: 500 };
  assert.ok(camera.project({ x: 0, y: 0 }).scale >= 1);
  assert.ok(camera.project({ x: 100, y: 0 }).x > 550);
  assert.deepEqual(camera.project({ x: 4000, y: 0 }), { x: 900, y: 500, scale: 0.1 });
});

browserTest("a split page has a flame graph that zooms and searches", async (open) => {
  const folder = scratchFolder();
  cpSync(join(FIXTURES, "jprof"), folder, { recursive: true });
  writeFileSync(join(folder, "splits.txt"), `${HOSTILE} paint()\n`);
  toolprof(folder, "split-profile", "jprof", "splits.txt", "app", "jprof-log");
  const page = await open(join(folder, "jprof-0.html"));
  const flame = page.locator(".flame canvas");
  assert.match(await pointAt(page, flame, 0.5, 45), /^layout\(int\) Total 28 \(29.8%\) Self 4 /);
  await page.mouse.down();
  await page.mouse.up();
  assert.match(await pointAt(page, flame, 0.99, 45), /^layout\(int\)/);
  await page.keyboard.press("ArrowRight");
  assert.match(await pointAt(page, flame, 0.01, 45), /^paint\(\)/);
  await page.keyboard.press("Escape");
  assert.match(await pointAt(page, flame, 0.02, 45), /^wait_events/);

  await page.getByRole("searchbox").fill("INK_");
  assert.match(await page.getByRole("status").innerText(), /^19.1% of 94/);
  await page.getByRole("button", { name: "Total" }).click();
  assert.deepEqual(await rowsOf(page.locator(".explorer")), [
    "11 11.7% 11 11.7% ink_fill",
    "1 1.1% 7 7.4% ink_glyph",
    "6 6.4% 6 6.4% ink_curve(int)",
  ]);

  await page.getByRole("link", { name: HOSTILE }).click();
  await page.getByText("Total hit count: 24").waitFor();
});

browserTest("the lists of a call graph lead to its nodes", async (open) => {
  const folder = scratchFolder();
  toolprof(folder, "callgraph", join(FIXTURES, "gprof2dot", "gprof-recursive.dot"));
  const page = await open(join(folder, "callgraph.html"));
  const bySelf = page.getByRole("region", { name: "By self time" });
  await bySelf.getByText("layer").click();
  assert.equal((await rowsOf(bySelf))[0], "69.57% knead");
  assert.deepEqual(await rowsOf(page.locator(".node-details")), [
    "13.04% 1× main",
    "6× layer (back edge)",
    "6× layer (back edge)",
  ]);
  const canvas = page.locator("canvas");
  const middlePx = ((await canvas.boundingBox())?.height ?? 0) / 2;
  assert.equal(
    await pointAt(page, canvas, 0.5, middlePx),
    "layer Total 13.04% Self 13.04% Calls 7",
  );

  await page.getByRole("searchbox").fill("cak");
  await page.keyboard.press("Enter");
  assert.match(await pointAt(page, canvas, 0.501, middlePx), /^cake/);
  await page.getByLabel("Hide functions under").fill("15");
  assert.equal(await page.getByRole("status").innerText(), "1 found in 4 functions, 4 edges");
});

browserTest("the labels of edges do not run into each other", async (open) => {
  const folder = scratchFolder();
  const nodes = `1 [label="a\\n90.00%"]; 2 [label="b\\n80.00%"]`;
  writeFileSync(
    join(folder, "in.dot"),
    `digraph { ${nodes}; 1 -> 2 [label="71.00%"]; 2 -> 1 [label="62.00%"] }`,
  );
  toolprof(folder, "callgraph", "in.dot");
  const written = await writtenOn((await open(join(folder, "callgraph.html"))).locator("canvas"));
  assert.ok(written.some(({ text }) => text === "71.00%"));
  written.forEach((a, i) => {
    for (const b of written.slice(0, i))
      assert.ok(
        a.right < b.left || b.right < a.left || Math.abs(a.middle - b.middle) > 9,
        `${a.text} ${b.text}`,
      );
  });
});

browserTest("names stay text in a call graph, and an empty one says so", async (open) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "in.dot"), `digraph { 1 [label="${HOSTILE}\\n5.00%"] }`);
  toolprof(folder, "callgraph", "in.dot");
  const page = await open(join(folder, "callgraph.html"));
  await page.getByRole("cell", { name: HOSTILE }).first().click();
  toolprof(folder, "callgraph", join(FIXTURES, "gprof2dot", "empty.dot"), "-o", "empty.html");
  await (await open(join(folder, "empty.html"))).getByText("The graph is empty.").waitFor();
});

browserTest("the report divides a build, a phase and a process", async (open) => {
  const folder = scratchFolder();
  run(folder, ["gcc", "-O0", join(FIXTURES, "profile", "shares.c"), "-o", "shares"]);
  const build = ["sh", "-c", "./shares; sh -c 'ls; true'"];
  toolprof(folder, "record", "-q", "--no-html", "--sample", "shares", "--", ...build);
  writeFileSync(join(folder, "splits.txt"), "big half\nsmall fifth\n");
  const report = [TOOLPROF, "report", "build.toolprof", "--splits", "splits.txt"];
  run(folder, ["env", "PATH=/nonexistent", ...report]);

  const page = await open(join(folder, "build.html"), "#view=phases");
  const phases = page.getByRole("region", { name: "Phases", exact: true });
  await phases.getByText("other").click();
  assert.deepEqual(
    (await rowsOf(phases)).map((row) => row.split(" ")[0]),
    ["big", "other", "small"],
  );
  await page.getByRole("region", { name: "Processes in other" }).getByText(/^ls/).click();
  await phases.getByText("big").waitFor({ state: "detached" });

  await page.getByRole("tab", { name: "Flame graph" }).click();
  const functions = page.locator(".explorer");
  await functions.getByRole("cell", { name: "ls", exact: true }).waitFor();
  assert.equal((await rowsOf(functions)).length, 2);

  const folded = await open(join(folder, "build.html"), "#view=flame&flame.fold=1&flame.phase=big");
  const names = (await writtenOn(folded.locator(".flame canvas"))).map(({ text }) => text);
  assert.deepEqual(names.slice(0, 2), ["all", "sh ⋯ shares"]);

  const whole = await open(join(folder, "build.html"), "#view=flame&flame.phase=small");
  await whole.getByRole("searchbox", { name: "Find a function" }).fill("fifth");
  assert.match(await whole.locator(".explorer").getByRole("status").innerText(), /^100.0% of/);
  const fold = whole.getByRole("button", { name: "Fold chains" });
  await fold.click();
  const folds = await fold.getAttribute("aria-pressed");
  await whole.waitForURL(/fold/);
  await whole.reload();
  assert.equal(await fold.getAttribute("aria-pressed"), folds);
  await whole.getByRole("tab", { name: "Call graph" }).click();
  await whole.getByText("install the package graphviz").waitFor();
});
