// Two models with the same names, on the same source.

import { writeFileSync } from "node:fs";
import { app, bim, button, goTo, opened, panel, saved, search, table } from "./app-support.js";
import { expect, pick, test } from "./support.js";

const ON_PREMISES = 'Sql.Database("sql01", "Shop"){[Item="Sales"]}[Data]';

async function openBoth(page, site, testInfo) {
  const files = ["North.bim", "South.bim"].map((name) => testInfo.outputPath(name));
  for (const file of files) {
    writeFileSync(file, bim({ tables: [table("Sales", ["Amount"], { Total: "1" }, ON_PREMISES)] }));
  }
  await page.goto(site.app);
  await pick(page, files);
  await opened(page);
}

test("each model has its own finding, and suppressing one leaves the other", async ({
  page,
  site,
}, testInfo) => {
  await openBoth(page, site, testInfo);
  const findings = page.locator(".finding", { hasText: "sql01" });
  await expect(findings).toHaveCount(2);

  await button(findings.filter({ hasText: "South.bim" }), "Suppress").click();
  await page.getByLabel("Reason").fill("A gateway is on order");
  await page.keyboard.press("Enter");
  await expect(findings).toHaveCount(1);
  await expect(findings).toContainText("North.bim");
  await expect(app(page)).toHaveAttribute("verdict", "review");

  await button(page.getByRole("banner"), /^Target/).click();
  const settings = await saved(page, button(page, "Save preflight.toml"));
  expect(settings.text).toContain('model = "South"');
});

test("rows, search hits and the inspector say which file they are from", async ({ page, site }, testInfo) => {
  await openBoth(page, site, testInfo);
  await goTo(page, "Sources");
  await expect(page.locator(".source")).toContainText("North.bim, South.bim");

  await goTo(page, "Unused");
  await expect(page.getByRole("row", { name: /Total.*North\.bim/ })).toBeVisible();
  await expect(page.getByRole("row", { name: /Total.*South\.bim/ })).toBeVisible();

  await page.getByRole("combobox", { name: "Search" }).fill("Total");
  await expect(page.getByRole("option", { name: /Total.*South\.bim/ })).toBeVisible();
  await search(page, "Total");
  await expect(panel(page, "Inspector")).toContainText("North.bim");
});
