// Builds the engine: the crate as WebAssembly, with its JavaScript bindings and types, in www/generated.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, run, target, tool } from "./run.mjs";
import { bindgenTool, ensureWasmTarget, WASM } from "./setup.mjs";

const generated = join(root, "www/generated");
export const wasmFile = join(generated, "engine_bg.wasm");

// Ordering by name puts the instances of a generic function side by side, where gzip finds them alike. That saves
// more than wasm-opt's -O levels do; -Oz takes minutes and makes the gzipped file larger.
const SHRINK = [
  "--duplicate-function-elimination",
  "--remove-unused-module-elements",
  "--reorder-functions-by-name",
  "--strip-debug",
];

/** @param {boolean} dev quick to build and slow to run */
export function buildWasm(dev) {
  ensureWasmTarget();
  const bindgen = bindgenTool("wasm-bindgen");
  run("cargo", [
    "rustc",
    "--lib",
    "--crate-type",
    "cdylib",
    "--no-default-features",
    "--target",
    WASM,
    "--profile",
    dev ? "dev" : "wasm",
  ]);
  const built = join(target, WASM, dev ? "debug" : "wasm", "pbix_preflight.wasm");

  const stamp = join(generated, "built-from");
  const hash = createHash("sha256").update(readFileSync(built)).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) return;
  rmSync(generated, { recursive: true, force: true });
  const flags = [
    "--target",
    "web",
    "--omit-default-module-path",
    "--out-name",
    "engine",
    "--out-dir",
    generated,
  ];
  run(bindgen, [built, ...flags, "--remove-producers-section"]);
  if (!dev) tool("binaryen", "wasm-opt", [wasmFile, ...SHRINK, "-o", wasmFile]);
  writeFileSync(stamp, hash);
}
