// Builds the engines: the crate as WebAssembly, with JavaScript bindings and types.
// The page's engine goes to www/generated. Node's has the command line too, and goes to
// www/generated/node.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cache, exe, root, runAsync, target } from "./run.mjs";
import { ensureWasmTarget, WASM } from "./setup.mjs";

/** Each is the name of a target in Cargo.toml. @typedef {"page" | "node"} Engine */

const FOLDERS = { page: join(root, "www/generated"), node: join(root, "www/generated/node") };

/** @param {Engine} engine */
export const engineFile = (engine) => join(FOLDERS[engine], "engine_bg.wasm");

/**
 * The arguments that make Cargo compile the page's engine, or both.
 * @param {{dev?: boolean, withNode: boolean}} options
 */
export function engineArgs({ dev, withNode }) {
  const profile = ["--profile", dev ? "dev" : "wasm"];
  const node = withNode ? ["--example", "node", "--features", "command"] : [];
  return ["--target", WASM, ...profile, "--no-default-features", "--example", "page", ...node];
}

/** @param {{dev: boolean, withNode: boolean}} options */
export async function buildEngines({ dev, withNode }) {
  ensureWasmTarget();

  // The library is compiled on one core, which leaves another free for the tool.
  const [bindgen] = await Promise.all([
    buildBindgen(),
    runAsync("cargo", ["build", ...engineArgs({ dev, withNode })]),
  ]);

  /** @type {Engine[]} */
  const engines = withNode ? ["page", "node"] : ["page"];
  await Promise.all(engines.map((engine) => writeBindings(bindgen, engine, dev)));
}

/** Builds tools/bindgen where every checkout shares it, and gives the program's path. */
async function buildBindgen() {
  const folder = join(cache, "bindgen");
  const manifest = "tools/bindgen/Cargo.toml";
  await runAsync("cargo", ["build", "--quiet", "--manifest-path", manifest, "--target-dir", folder]);
  return join(folder, "debug", `pbix-preflight-bindgen${exe}`);
}

/**
 * Does nothing if the bindings are already those of the module that Cargo built.
 * @param {string} bindgen
 * @param {Engine} engine
 * @param {boolean} dev
 */
async function writeBindings(bindgen, engine, dev) {
  const compiled = join(target, WASM, dev ? "debug" : "wasm", "examples", `${engine}.wasm`);
  const hash = createHash("sha256").update(readFileSync(compiled)).digest("hex");
  const stamp = join(FOLDERS[engine], "built-from");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) return;

  rmSync(stamp, { force: true });
  await runAsync(bindgen, [compiled, FOLDERS[engine], ...(dev ? ["--keep-names"] : [])]);
  writeFileSync(stamp, hash);
}
