// `npx pbix-preflight`: the Rust command line, run as WebAssembly. Only the I/O is here.

import { renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { runCommand } from "../generated/node/engine.js";
import { disk, startEngine } from "./node-disk.js";

/** Writes beside the file and then renames, so that a failure never leaves half of it. */
function save(path: string, text: string): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  // A device or a pipe is written to, not replaced.
  if (existing && !existing.isFile()) {
    writeFileSync(path, text);
    return;
  }

  const partial = `${path}.${process.pid}.partial`;
  try {
    writeFileSync(partial, text);
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}

// A reader that stops early, such as `head`, has what it wanted.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

startEngine();
const colour = Boolean(process.stdout.isTTY) && process.stdout.hasColors();
const { stdout, stderr, code } = runCommand(process.argv.slice(2), disk, save, colour);
process.stderr.write(stderr);
process.stdout.write(stdout);
process.exitCode = code;
