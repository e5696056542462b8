// The steps of a build, for `npm run build` and `npm start`.

import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { fail } from "./run.mjs";
import { ensurePackages } from "./setup.mjs";
import { buildEngines, engineFile } from "./wasm.mjs";

/**
 * @typedef {object} Flags
 * @property {boolean} [dev] An unoptimised engine, which is quick to build again after an edit.
 * @property {boolean} [web] Only the TypeScript, around the engines as last built.
 * @property {boolean} [page] Only what browsers need, unless Node's engine has been built before.
 */

/** @returns {Flags} */
export function buildFlags() {
  const flag = /** @type {const} */ ({ type: "boolean" });
  return parseArgs({ options: { dev: flag, web: flag, page: flag } }).values;
}

/** @param {Flags} flags */
export async function build({ dev = false, web = false, page = false }) {
  if (web && !existsSync(engineFile("page"))) fail("The engine is not built. Leave out --web.");
  // After a full build, leaving Node out would cost time: the library would be compiled again
  // without the command line.
  const withNode = !(page || web) || existsSync(engineFile("node"));

  ensurePackages();
  if (!web) await buildEngines({ dev, withNode });

  // It imports esbuild, which may only just have been installed.
  const { bundle } = await import("./bundle.mjs");
  await bundle({ dev: dev || web, withNode });
}
