// npm run screenshots: draws the README's pictures of the sample into docs/images,
// from the app as last built.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";
import { chromiumOptions } from "./lib/browsers.mjs";
import { fail, root } from "./lib/run.mjs";

const app = join(root, "pkg/index.html");
if (!existsSync(app)) fail("The app is not built. Run `npm run build` first.");

const browser = await chromium.launch(chromiumOptions());
const page = await browser.newPage({
  viewport: { width: 1600, height: 940 },
  deviceScaleFactor: 1.25,
  reducedMotion: "reduce",
});

/** @param {string} name */
async function shoot(name) {
  await page.getByRole("heading", { level: 1 }).waitFor();
  await page.mouse.move(0, 0);
  await page.locator(":focus").evaluateAll((focused) => {
    for (const element of focused) element.blur();
  });

  // The worker's answers arrive one after another, and nothing marks the last.
  await page.waitForTimeout(1500);
  await page.screenshot({ path: join(root, `docs/images/${name}.png`) });
}

await page.goto(pathToFileURL(app).href);
await page.getByRole("button", { name: "Try the sample" }).click();
await page.getByRole("navigation").waitFor();
await shoot("verdict");

await page.getByRole("combobox", { name: "Search" }).fill("Net Sales");
await page.keyboard.press("Enter");
await page.getByRole("button", { name: "What if deleted?" }).click();
await page.getByRole("button", { name: "Close panel" }).click();
await page.getByRole("navigation").getByRole("button", { name: "Lineage" }).click();
await shoot("lineage");

await page.getByRole("navigation").getByRole("button", { name: "Impact" }).click();
await page.emulateMedia({ colorScheme: "dark" });
await shoot("impact");
await browser.close();
