// The inputs: real files from the corpus, and synthetic ones.
// The synthetic ones are made once, and kept outside the checkout.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { cache, root } from "../scripts/lib/run.mjs";
import { python } from "./programs.mjs";
import { writeFolder } from "./projects.mjs";

export function corpusFiles() {
  const folder = resolve(process.env.PBIX_CORPUS, "pbix");
  const names = readdirSync(folder).filter((name) => name.endsWith(".pbix"));
  return names.sort().map((name) => join(folder, name));
}

/** The path of an input that `write` makes, unless this version of `generator` has made it. */
export function cached(name, generator, write) {
  const version = createHash("sha256")
    .update(readFileSync(join(root, "benches", generator)))
    .digest("hex");
  const folder = join(cache, "bench", version.slice(0, 8));
  const path = join(folder, name);
  if (existsSync(path)) return path;

  // It gets its name only once it is whole, in case the run is interrupted.
  console.error(`Making ${path}`);
  const unfinished = join(folder, "unfinished");
  mkdirSync(folder, { recursive: true });
  rmSync(unfinished, { recursive: true, force: true });
  write(unfinished);
  renameSync(unfinished, path);
  return path;
}

/**
 * A real file whose model is padded to about `mebibytes`.
 * @param {"single-threaded" | "multi-threaded"} kind
 */
export function largeModel(mebibytes, kind) {
  const base = process.env.PBIX_BENCH_BASE ?? resolve(process.env.PBIX_CORPUS, "pbix/contoso.pbix");
  const write = (path) => python("large_model.py", [base, path, String(mebibytes), kind]);
  return cached(`${mebibytes}-${kind}-${basename(base)}`, "large_model.py", write);
}

/** The folder of a project that `generate`, from projects.mjs, makes. */
export const project = (generate, size) =>
  cached(`${generate.name}-${size}`, "projects.mjs", (path) => writeFolder(path, generate(size)));
