// `import { open } from "pbix-preflight"` in Node.

import { Worker } from "node:worker_threads";
import type { FileRef } from "../generated/engine.js";
import type { Analysis, Inputs, OpenOptions } from "./api.js";
import { openOn } from "./api.js";
import type { StartThread } from "./protocol.js";

export { PreflightError } from "./protocol.js";

const startNodeThread: StartThread = (receive, died) => {
  // The parent's flags, such as --input-type, may not suit a worker.
  const worker = new Worker(new URL("node-worker.js", import.meta.url), { execArgv: [] });
  worker.on("message", receive).on("error", (error) => died(error.message));
  return {
    post: (message) => worker.postMessage(message),
    stop: () => void worker.terminate(),
    busy: (waiting) => (waiting ? worker.ref() : worker.unref()),
  };
};

/** Node cannot read a blob synchronously, so it is read whole. A path is read by ranges. */
function readBlobs(files: FileRef[]): Promise<FileRef[]> {
  const read = async ({ path, blob }: FileRef): Promise<FileRef> =>
    blob ? { path, bytes: new Uint8Array(await blob.arrayBuffer()) } : { path };
  return Promise.all(files.map(read));
}

export function open(files: Inputs, options: OpenOptions = {}): Promise<Analysis> {
  return openOn(startNodeThread, readBlobs, files, options);
}
