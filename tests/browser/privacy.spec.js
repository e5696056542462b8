// What a security officer would check: nothing is sent, nothing is kept, and the browser itself enforces it.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { button, goTo, opened, saved, VIEWS } from "./app-support.js";
import { appOnDisk, expect, fixture, pick, root, test } from "./support.js";

const EXPORTS = [
  /Interactive page/,
  /Data dictionary/,
  /Object list/,
  /Snapshot/,
  /Mermaid/,
  /Graphviz/,
  /OpenLineage/,
];

/** Opens a file, sees every view, scans its values and saves every export. Gives what was requested meanwhile. */
async function wholeVisit(page, address) {
  await page.goto(address);
  const requests = [];
  page.context().on("request", (request) => requests.push(request.url()));
  const refused = [];
  page.on(
    "console",
    (message) => /Content.Security.Policy/i.test(message.text()) && refused.push(message.text()),
  );

  await pick(page, fixture("shop.pbix"));
  await opened(page);
  for (const view of VIEWS) await goTo(page, view);
  await goTo(page, "Security");
  await button(page, "Personal data").click();
  await button(page, "Scan stored values").click();
  await expect(page.getByText(/payment card numbers/i).first()).toBeVisible();
  for (const name of EXPORTS) {
    await button(page, "Export").click();
    expect((await saved(page, button(page, name))).text).toContain("Customers");
  }
  return [...requests.filter((url) => !/^(blob|data):/.test(url)), ...refused];
}

test("a whole visit makes no request and leaves nothing in storage", async ({ page, site }) => {
  site.requests.length = 0;
  expect(await wholeVisit(page, site.app)).toEqual([]);
  expect(site.requests).toEqual(["/pkg/index.html"]);
  const stored = await page.evaluate(async () => [
    ...Object.keys(localStorage),
    ...Object.keys(sessionStorage),
    ...(await indexedDB.databases()),
    ...(await caches.keys()),
    ...(await navigator.serviceWorker.getRegistrations()),
    ...(await Array.fromAsync((await navigator.storage.getDirectory()).keys())),
  ]);
  expect([...stored, ...(await page.context().cookies())]).toEqual([]);
});

test("the same visit works from disk with the network off", async ({ page }) => {
  await page.context().setOffline(true);
  expect(await wholeVisit(page, appOnDisk)).toEqual([]);
});

test("the browser refuses a request from the page and from the worker", async ({ page, site }) => {
  const attempt = (url) =>
    fetch(url, { mode: "no-cors" }).then(
      () => "sent",
      () => "refused",
    );
  // The same call goes through from a page of the same server that has no policy.
  await page.goto(`${site.url}examples/plain/index.html`);
  expect(await page.evaluate(attempt, `${site.url}probe`)).toBe("sent");

  await page.goto(site.app);
  await pick(page, fixture("shop.pbix"));
  await opened(page);
  site.requests.length = 0;
  expect(page.workers().length).toBeGreaterThan(0);
  for (const place of [page, ...page.workers()]) {
    expect(await place.evaluate(attempt, `${site.url}probe`)).toBe("refused");
  }
  expect(site.requests).toEqual([]);
});

test("the policy starts from nothing and allows scripts by hash only, in a page of at most 4 MB", () => {
  const html = readFileSync(join(root, "pkg/index.html"), "utf8");
  const policy = /http-equiv="Content-Security-Policy"\s+content="([^"]+)"/.exec(html)[1].split("; ");
  expect(policy[0]).toBe("default-src 'none'");
  expect(policy).toContain("connect-src 'none'");
  expect(policy.find((rule) => rule.startsWith("script-src"))).toMatch(
    /^script-src 'sha256-\S+' 'wasm-unsafe-eval'$/,
  );
  expect(html.indexOf("Content-Security-Policy")).toBeLessThan(html.indexOf("<script"));
  expect(gzipSync(html).length).toBeLessThanOrEqual(4_000_000);
});
