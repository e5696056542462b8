// npm run build [-- --dev] [-- --web]
//   --dev  an unoptimised engine, which is quick to build
//   --web  only the TypeScript, around the engine as last built

import { parseArgs } from "node:util";
import { ensurePackages } from "./lib/setup.mjs";
import { buildWasm } from "./lib/wasm.mjs";

const { dev = false, web = false } = parseArgs({
  options: { dev: { type: "boolean" }, web: { type: "boolean" } },
}).values;

ensurePackages();
if (!web) buildWasm(dev);
// It imports esbuild, which may only just have been installed.
const { bundle } = await import("./lib/bundle.mjs");
await bundle(dev || web);
