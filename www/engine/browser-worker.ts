// The worker in a browser. Its first messages bring the engine, so that it fetches nothing.

import type { FileRef } from "../generated/engine.js";
import init from "../generated/engine.js";
import { fromBase64 } from "./base64.js";
import { dispatcher } from "./dispatch.js";

const SMALL_FILE = 256 << 10;
const PRELOAD_BUDGET = 64 << 20;
const PROJECT_TEXT = /\.(json|tmdl|pbir|pbism|platform)$/i;

let compiled: WebAssembly.Module | undefined;

async function compile(base64: string): Promise<WebAssembly.Module> {
  const stream = new Blob([fromBase64(base64)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const module = await WebAssembly.compile(await new Response(stream).arrayBuffer());
  try {
    // The next worker then starts with all that the browser has compiled and optimised for this one.
    self.postMessage(module);
  } catch {
    // It compiles the engine again instead.
  }
  return module;
}

async function start(base64: string): Promise<void> {
  await init({ module_or_path: compiled ?? (await compile(base64)) });
}

/** A project is thousands of small files, and each read costs milliseconds. One read takes them all. */
async function preload(files: FileRef[]): Promise<FileRef[]> {
  const small = new Map<FileRef, Blob>();
  let total = 0;
  for (const file of files) {
    const { path, blob } = file;
    if (!blob || blob.size > SMALL_FILE || total > PRELOAD_BUDGET || !PROJECT_TEXT.test(path)) continue;
    small.set(file, blob);
    total += blob.size;
  }
  if (small.size < 2) return files;
  // If one cannot be read, the engine meets it again and names it.
  const all = await new Blob([...small.values()]).arrayBuffer().catch(() => undefined);
  if (!all) return files;
  let offset = 0;
  return files.map((file) => {
    const size = small.get(file)?.size;
    if (size === undefined) return file;
    offset += size;
    return { path: file.path, bytes: new Uint8Array(all, offset - size, size) };
  });
}

self.onmessage = (first: MessageEvent<WebAssembly.Module | string>) => {
  if (typeof first.data !== "string") {
    compiled = first.data;
    return;
  }
  const ready = start(first.data);
  // The first call reports a failure to start.
  ready.catch(() => undefined);
  const handle = dispatcher({ ready, preload, post: (message) => self.postMessage(message) });
  self.onmessage = (event) => handle(event.data);
};
