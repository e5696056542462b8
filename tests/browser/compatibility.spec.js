// The programs in tests/compatibility, which were written against the first release, still run.

import { spawnSync } from "node:child_process";
import { expect, root, test } from "./support.js";

test("a Node program written against the first release runs", () => {
  const { stdout, stderr } = spawnSync(process.execPath, ["tests/compatibility/program.js"], {
    cwd: root,
    encoding: "utf8",
  });
  expect(stdout, stderr).toBe("compatible\n");
});

test("a page written against the first release runs", async ({ page, site }) => {
  await page.goto(`${site.url}tests/compatibility/portal.html`);
  await expect(page.locator("body > output")).toHaveText("compatible");
});
