// npm test [-- STEP...]: every step below in turn, or only those named.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { needProgram } from "./lib/browsers.mjs";
import { fail, root, run, tool } from "./lib/run.mjs";
import { bindgenTool, ensureComponent, ensurePackages, ensureWasmTarget, WASM } from "./lib/setup.mjs";

/** @type {import("./lib/run.mjs").Options} */
const shown = { stdio: ["ignore", "inherit", "inherit"] };
const forWasm = ["--no-default-features", "--target", WASM];

/** @type {Record<string, () => void>} */
const STEPS = {
  lint() {
    ensureComponent("rustfmt");
    ensureComponent("clippy");
    run("cargo", ["fmt", "--check"], shown);
    run("cargo", ["fmt", "--check", "--manifest-path", "fuzz/Cargo.toml"], shown);
    run("cargo", ["clippy", "--all-targets", "--all-features", "--", "-D", "warnings"], shown);
    run("cargo", ["clippy", "--lib", "--test", "wasm", ...forWasm, "--", "-D", "warnings"], shown);
    tool("@biomejs/biome", "biome", ["ci", "--error-on-warnings"], shown);
  },
  rust() {
    // The only ignored tests are those that read the corpus.
    const corpus = process.env.PBIX_CORPUS ? ["--", "--include-ignored"] : [];
    run("cargo", ["test", "--all-features", ...corpus], shown);
  },
  wasm() {
    // The driver must start the browser that we found, wherever that is.
    const settings = JSON.parse(readFileSync(join(root, "webdriver.json"), "utf8"));
    settings["goog:chromeOptions"].binary = needProgram("chromium");
    const folder = mkdtempSync(join(tmpdir(), "pbix-preflight-"));
    writeFileSync(join(folder, "webdriver.json"), JSON.stringify(settings));
    const env = {
      CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER: bindgenTool("wasm-bindgen-test-runner"),
      CHROMEDRIVER: needProgram("chromedriver"),
      WASM_BINDGEN_TEST_WEBDRIVER_JSON: join(folder, "webdriver.json"),
      WASM_BINDGEN_TEST_TIMEOUT: "300",
    };
    run("cargo", ["test", "--test", "wasm", ...forWasm], { ...shown, env });
    rmSync(folder, { recursive: true });
  },
  build() {
    run(process.execPath, ["scripts/build.mjs"], shown);
  },
  types() {
    tool("typescript", "tsc", ["--strict"], shown);
  },
  browser() {
    // Some tests compare the engine in the browser with the command line.
    run("cargo", ["build", "--all-features"], shown);
    tool("@playwright/test", "playwright", ["test"], shown);
  },
  package() {
    run(process.execPath, ["scripts/try-installs.mjs", "npm-pack"], shown);
  },
};

const named = process.argv.slice(2);
ensurePackages();
ensureWasmTarget();
for (const name of named.length > 0 ? named : Object.keys(STEPS)) {
  const step =
    STEPS[name] ?? fail(`There is no step "${name}". The steps: ${Object.keys(STEPS).join(", ")}.`);
  console.log(`\n== ${name}`);
  step();
}
