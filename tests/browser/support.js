// What every browser test starts from: the built app on a port of its own, and the files to open.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test as base } from "@playwright/test";
import { exe, root, target } from "../../scripts/lib/run.mjs";
import { serve } from "../../scripts/lib/server.mjs";

export { expect } from "@playwright/test";
export { root };

export const test = base.extend({
  // The whole checkout is served, so the app is under a sub-path. `requests` lists the paths asked for.
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern
    async ({}, use) => {
      const requests = [];
      const server = await serve(root, { onRequest: (path) => requests.push(path) });
      await use({ url: server.url, app: `${server.url}pkg/index.html`, requests });
      server.close();
    },
    { scope: "worker" },
  ],
});

export const appOnDisk = pathToFileURL(join(root, "pkg/index.html")).href;
export const cli = join(target, "debug", `pbix-preflight${exe}`);
export const fixture = (name) => join(root, "tests/fixtures", name);

/** The path of a corpus file. Without a corpus, the test is skipped. */
export function corpus(path) {
  test.skip(!process.env.PBIX_CORPUS, "PBIX_CORPUS is not set");
  return join(process.env.PBIX_CORPUS, path);
}

/** Picks files on the start screen. */
export const pick = (page, files) => page.locator("input[type=file]").first().setInputFiles(files);
