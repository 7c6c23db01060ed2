import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { browserTest } from "./harness";
import { canvasOf, details, generatedPage, spot } from "./reports";

browserTest("each host has its own lanes", async (open) => {
  const page = await open(generatedPage(60, 3), "#view=timeline&fold-processes=1");
  const canvas = canvasOf(page, "steps");
  const hosts = [];
  for (let lane = 0; lane < 18; lane++) {
    await canvas.hover(await spot(canvas, 0.01, lane));
    const [card] = await page.getByRole("tooltip").allInnerTexts();
    hosts.push(/builder-(\d)/.exec(card ?? "")?.[1] ?? "-");
  }
  assert.equal(hosts.join(""), "-11111-22222-33333");
});

browserTest("a page of 100,000 processes is small, and says what it leaves out", async (open) => {
  const path = generatedPage(100_000, 1);
  const { length } = readFileSync(path);
  assert.ok(length <= 10e6, `${length} bytes`);

  const page = await open(path, "#view=steps");
  await page.getByText(/^100 of 2\d,\d{3} rows/).waitFor();
  await page.getByRole("button", { name: "Show more" }).click();
  assert.equal(await page.locator("tbody tr").count(), 200);
  await page.getByRole("searchbox").fill("compile");
  await page.locator("tbody tr").first().click();
  assert.match(await details(page).locator(".command").innerText(), /-DUSE_worker=1.* -o obj\//);
  await page.getByText(/leaves out the full commands of the [\d,]+ shortest/).waitFor();
});
