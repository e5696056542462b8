// The worker in a browser. Its first message is the engine, so that it fetches nothing.

import type { FileRef } from "../generated/engine.js";
import init from "../generated/engine.js";
import { dispatcher } from "./dispatch.js";

const SMALL_FILE = 256 << 10;
const PRELOAD_BUDGET = 64 << 20;
const PROJECT_TEXT = /\.(json|tmdl|pbir|pbism|platform)$/i;

async function start(base64: string): Promise<void> {
  const text = atob(base64);
  const gzipped = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) gzipped[i] = text.charCodeAt(i);
  const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  await init({ module_or_path: await new Response(stream).arrayBuffer() });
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

self.onmessage = (first: MessageEvent<string>) => {
  const ready = start(first.data);
  // The first call reports a failure to start.
  ready.catch(() => undefined);
  const handle = dispatcher({ ready, preload, post: (message) => self.postMessage(message) });
  self.onmessage = (event) => handle(event.data);
};
