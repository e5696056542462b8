// Compiles the engine that the build embeds in the browser's scripts.

/** `embedded` is the module, gzipped, in Base64. It is compiled while it is being inflated. */
export function compileEngine(embedded: string): Promise<WebAssembly.Module> {
  const gzipped = new Response(fromBase64(embedded));
  const inflated = gzipped.body?.pipeThrough(new DecompressionStream("gzip"));
  const headers = { "content-type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(inflated, { headers }));
}

function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  // Recent browsers have a decoder of their own, which is several times quicker.
  if ("fromBase64" in Uint8Array && typeof Uint8Array.fromBase64 === "function") {
    return Uint8Array.fromBase64(base64);
  }

  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
