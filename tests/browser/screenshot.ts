// tests/browser/run tests/browser/screenshot.ts PAGE.html[#STATE] OUT.png [light|dark] [HEIGHT]
//
// VISION=protanopia, deuteranopia or tritanopia shows the page as such a reader sees it.

import { resolve } from "node:path";
import { LAPTOP, launchBrowser } from "./tools";

async function main(address: string, path: string, scheme?: string, height?: string) {
  const browser = await launchBrowser();
  const page = await browser.newPage({
    viewport: { ...LAPTOP, height: Number(height ?? LAPTOP.height) },
    colorScheme: scheme === "dark" ? "dark" : "light",
  });
  page.on("pageerror", (error) => console.error(error));
  await page.goto(`file://${resolve(address)}`, { waitUntil: "networkidle" });
  await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
  const type = (process.env.VISION ?? "none") as "none";
  await (
    await page.context().newCDPSession(page)
  ).send("Emulation.setEmulatedVisionDeficiency", { type });
  // The folder, host and date of a recording are nothing to publish.
  await page.screenshot({ path, style: ".headline p { visibility: hidden }" });
  await browser.close();
}

const [address, path, scheme, height] = process.argv.slice(2);
void main(address, path, scheme, height);
