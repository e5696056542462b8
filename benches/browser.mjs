// The built app in headless Chromium, in wall-clock time.

import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";
import { needProgram } from "../scripts/lib/browsers.mjs";
import { root, run } from "../scripts/lib/run.mjs";
import { MIB, median, size, time } from "./figures.mjs";
import { cached, largeModel } from "./inputs.mjs";
import { corpusRuns } from "./native.mjs";
import { measureAll, once, ripbi } from "./programs.mjs";
import { largeProject, zip } from "./projects.mjs";

/** How long a person takes at least to choose a file, during which the page starts its engine. */
const CHOOSING_MS = 1000;

const app = once(() => {
  run(process.execPath, ["scripts/build.mjs"]);
  return pathToFileURL(join(root, "pkg/index.html")).href;
});

/** Runs in the page before the app does. */
function instrument() {
  // The worker's source passes through a Blob, which is the one chance to learn of its memory.
  const watchMemory = `for (const name of ["instantiate", "instantiateStreaming"]) {
    const original = WebAssembly[name];
    WebAssembly[name] = async (...args) => {
      const made = await original(...args);
      self.benchMemory = (made.instance ?? made).exports.memory;
      return made;
    };
  };\n`;
  window.Blob = new Proxy(Blob, {
    construct: (Original, [parts, options]) =>
      new Original(options?.type === "text/javascript" ? [watchMemory, ...parts] : parts, options),
  });

  window.benchSeconds = new Promise((resolve, reject) => {
    let start;
    addEventListener("input", () => (start ??= performance.now()), true);
    addEventListener("preflight-error", ({ detail }) => reject(new Error(detail.message)), true);
    // A task that is queued in an animation frame runs once that frame is painted.
    const afterPaint = () => setTimeout(() => resolve((performance.now() - start) / 1000));
    const hasFindings = () => document.querySelector("pbix-preflight").shadowRoot.querySelector(".folds");
    const onFrame = () => (hasFindings() ? afterPaint() : requestAnimationFrame(onFrame));
    addEventListener("preflight-result", () => requestAnimationFrame(onFrame), true);
  });

  window.benchLongTasks = [];
  const observer = new PerformanceObserver((list) => window.benchLongTasks.push(...list.getEntries()));
  observer.observe({ type: "longtask" });
}

/** Opens each file in a fresh page, and hands that page to `then` once the verdict is painted. */
async function openEach(paths, then) {
  const url = app();
  const { args } = JSON.parse(readFileSync(join(root, "webdriver.json")))["goog:chromeOptions"];
  const browser = await chromium.launch({ executablePath: needProgram("chromium"), args });
  const results = [];
  try {
    for (const path of paths) {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      await page.addInitScript(instrument);
      await page.goto(url);
      await page.waitForTimeout(CHOOSING_MS);
      await page.locator("input[type=file]").first().setInputFiles(path);
      const seconds = await page.evaluate(() => window.benchSeconds);
      console.error(`  ${basename(path)}: ${time(seconds)}`);
      results.push(await then(seconds, page));
      await page.close();
    }
  } finally {
    await browser.close();
  }
  return results;
}

export async function drop() {
  const runs = corpusRuns().filter(({ our }) => our);
  const native = median(runs.map(({ our }) => our.wall));
  const seconds = await openEach(
    runs.map(({ path }) => path),
    (seconds) => seconds,
  );
  const allowed = 2 * native + 0.1;
  return [
    {
      work: `Picked file to painted verdict in Chromium, ${runs.length} corpus PBIX files`,
      ours: `**${time(median(seconds))}** median, ${time(Math.max(...seconds))} at worst`,
      peer: `our native median ${time(native)}`,
      target: `2× native + 100 ms = ${time(allowed)}`,
      met: median(seconds) <= allowed,
    },
  ];
}

export async function huge() {
  const rows = [];
  for (const mebibytes of [1024, 2560]) {
    for (const kind of ["single-threaded", "multi-threaded"]) {
      const path = largeModel(mebibytes, kind);
      const [their] = measureAll(1, ripbi(path));
      const memory = (worker) => worker.evaluate(() => self.benchMemory.buffer.byteLength);
      const [{ seconds, bytes }] = await openEach([path], async (seconds, page) => ({
        seconds,
        bytes: Math.max(...(await Promise.all(page.workers().map(memory)))),
      }));
      rows.push({
        work: `Synthetic ${mebibytes / 1024} GiB model, ${kind}, in Chromium`,
        ours: `**${time(seconds)}**, ${size(bytes)} of wasm memory`,
        peer: `ripbi ${time(their.wall)} natively`,
        target: "sooner than ripbi, 128 MiB",
        met: seconds < their.wall && bytes > 0 && bytes <= 128 * MIB,
      });
    }
  }
  return rows;
}

export async function page() {
  const path = cached("project-20000.zip", "projects.mjs", (path) =>
    writeFileSync(path, zip(largeProject(20_000))),
  );
  const [longest] = await openEach([path], async (_, page) => {
    const start = await page.evaluate(() => performance.now());
    const settled = async () => {
      await page.waitForTimeout(500);
      await page.locator(".loading").first().waitFor({ state: "detached" });
    };
    await page.getByRole("navigation", { name: "Views" }).getByRole("button", { name: "Lineage" }).click();
    await settled();
    for (const name of ["Measure 0.0", "Table 120", "Column 3"]) {
      await page.getByRole("combobox", { name: "Search" }).fill(name);
      await settled();
      await page.keyboard.press("Enter");
      await page
        .getByRole("complementary", { name: "Inspector" })
        .getByRole("heading", { name })
        .first()
        .waitFor();
      await settled();
    }
    const tasks = await page.evaluate(() => window.benchLongTasks.map((task) => task.toJSON()));
    return Math.max(0, ...tasks.filter((task) => task.startTime >= start).map((task) => task.duration));
  });
  return [
    {
      work: "Search, select and lay out lineage at 20,000 generated objects",
      ours: longest ? `longest task **${time(longest / 1000)}**` : "no task over 50 ms",
      target: "no task over 50 ms on the page's thread",
      met: longest === 0,
    },
  ];
}
