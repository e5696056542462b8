// Installs what the build needs beyond Rust and Node. Each step does nothing the second time.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cache, exe, fail, npm, output, root, run, which } from "./run.mjs";

export const WASM = "wasm32-unknown-unknown";

export function ensurePackages() {
  /** @param {string} file @returns {Record<string, {version?: string}>} */
  const packages = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {});
  const locked = packages(join(root, "package-lock.json"));
  const installed = packages(join(root, "node_modules/.package-lock.json"));
  const { devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const paths = Object.keys(devDependencies).map((name) => `node_modules/${name}`);
  if (paths.every((path) => installed[path]?.version === locked[path]?.version)) return;
  // With scripts, npm would run `prepare`, which is this build. `npm pack --dry-run` passes its flag down.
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

/**
 * The path of a wasm-bindgen tool. Its version must equal the crate's.
 * @param {"wasm-bindgen" | "wasm-bindgen-test-runner"} name
 */
export function bindgenTool(name) {
  const version = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(
    readFileSync(join(root, "Cargo.lock"), "utf8"),
  )?.[1];
  if (!version) fail("Cargo.lock does not list wasm-bindgen.");
  const folder = join(cache, `wasm-bindgen-${version}`);
  const path = join(folder, "bin", name + exe);
  if (!existsSync(path)) {
    console.error(`Building the wasm-bindgen ${version} tools. This takes a few minutes, once.`);
    const bins = ["--bin", "wasm-bindgen", "--bin", "wasm-bindgen-test-runner"];
    // Little optimisation: they build several times sooner, and run for a second.
    run(
      "cargo",
      ["install", "wasm-bindgen-cli", "--version", version, "--root", folder, "--force", ...bins],
      {
        env: { CARGO_PROFILE_RELEASE_OPT_LEVEL: "1", CARGO_PROFILE_RELEASE_LTO: "false" },
      },
    );
  }
  return path;
}
