// `export --format chrome` in a real viewer of that format.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { browserTest } from "./harness";
import { ROOT, scratchFolder, toolprof } from "./tools";

const SPEEDSCOPE = join(ROOT, "node_modules/speedscope/dist/release/index.html");

browserTest("speedscope shows each program under its parent", async (open) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "app.c"), "int main(void) { return 0; }\n");
  toolprof(folder, "-q", "--no-html", "--", "cc", "app.c", "-o", "app");
  toolprof(folder, "export", "--format", "chrome", "-o", "build.json");

  const page = await open(SPEEDSCOPE);
  const warnings: string[] = [];
  page.on("console", (message) => message.type() === "warning" && warnings.push(message.text()));
  await page.locator("input[type=file]").setInputFiles(join(folder, "build.json"));
  await page.getByText("Sandwich").click();
  for (const name of ["cc app.c", "cc1 app.c", "ld app"]) await page.getByText(name).waitFor();
  assert.match(await page.locator("tr", { hasText: "cc app.c" }).innerText(), /\(100%\)/);
  assert.deepEqual(
    warnings.filter((text) => !/GL/.test(text)),
    [],
  );
});
