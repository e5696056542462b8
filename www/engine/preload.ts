// A project is thousands of small files, and in a browser each read of a blob costs milliseconds.
// So the worker reads them all at once, before the engine asks for them.

import type { FileRef } from "../generated/engine.js";

const MAX_FILE_BYTES = 256 << 10;
const MAX_TOTAL_BYTES = 64 << 20;
const PROJECT_TEXT = /\.(json|tmdl|pbir|pbism|platform)$/i;

/** The same files, with bytes in place of the blob of each small text file of a project. */
export async function preload(files: FileRef[]): Promise<FileRef[]> {
  const blobs = smallTextFiles(files);
  if (blobs.size < 2) return files;

  // If one cannot be read, the engine fails on it too, and can say which it is.
  const joined = await new Blob([...blobs.values()]).arrayBuffer().catch(() => undefined);
  if (!joined) return files;

  const preloaded = new Map<FileRef, FileRef>();
  let offset = 0;
  for (const [file, { size }] of blobs) {
    preloaded.set(file, { path: file.path, bytes: new Uint8Array(joined, offset, size) });
    offset += size;
  }
  return files.map((file) => preloaded.get(file) ?? file);
}

function smallTextFiles(files: FileRef[]): Map<FileRef, Blob> {
  const blobs = new Map<FileRef, Blob>();
  let totalBytes = 0;
  for (const file of files) {
    if (totalBytes > MAX_TOTAL_BYTES) break;
    const { path, blob } = file;
    if (blob && blob.size <= MAX_FILE_BYTES && PROJECT_TEXT.test(path)) {
      blobs.set(file, blob);
      totalBytes += blob.size;
    }
  }
  return blobs;
}
