// Installs what the build needs beyond Rust and Node. Each step does nothing the second time.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fail, npm, output, root, run, which } from "./run.mjs";

export const WASM = "wasm32-unknown-unknown";

/**
 * The packages that an npm lock file lists, by their paths. A missing file lists none.
 * @param {string} path
 * @returns {Record<string, {version?: string}>}
 */
function packagesIn(path) {
  const file = join(root, path);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {};
}

export function ensurePackages() {
  const locked = packagesIn("package-lock.json");
  const installed = packagesIn("node_modules/.package-lock.json");
  const { devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const paths = Object.keys(devDependencies).map((name) => `node_modules/${name}`);
  if (paths.every((path) => installed[path]?.version === locked[path]?.version)) return;

  // Without --ignore-scripts, npm would run `prepare`, which is this build. The other flags undo
  // those that an outer npm passes down, as `npm pack --dry-run` and `npm install --global` do.
  npm(["ci", "--ignore-scripts", "--include=dev", "--no-dry-run", "--no-global"]);
}

export function ensureWasmTarget() {
  if (!which("cargo")) fail("Rust is not installed. Get it from https://rustup.rs, then run this again.");
  if (existsSync(output("rustc", ["--print", "target-libdir", "--target", WASM]).trim())) return;

  if (!which("rustup")) fail(`Install Rust's standard library for ${WASM}, then run this again.`);
  run("rustup", ["target", "add", WASM]);
}

/** @param {string} component */
export function ensureComponent(component) {
  if (which("rustup") && !output("rustup", ["component", "list", "--installed"]).includes(component)) {
    run("rustup", ["component", "add", component]);
  }
}
