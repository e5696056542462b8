import { PreflightError } from "../engine/protocol";
import { type FileSource, sourcesOf } from "./sources";

/** Downloads the file that the `src` attribute names. `onProgress` gets a fraction, if the length is known. */
export async function fetchSource(
  src: string,
  signal: AbortSignal,
  onProgress: (fraction: number | null) => void,
): Promise<FileSource[]> {
  const name = fileName(src);
  const failure = (cause: string) => new PreflightError("io", `${name} could not be downloaded: ${cause}`);
  const unreachable = (): never => {
    throw failure(
      "the request failed. Check the address, and that this page's security policy and the server allow it.",
    );
  };
  const response = await fetch(src, { signal }).catch(unreachable);
  if (!response.ok)
    throw failure(`the server answered ${response.status}. Check the address, and your access to it.`);

  const length = Number(response.headers.get("content-length"));
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      received += chunk.length;
      onProgress(length > 0 ? Math.min(received / length, 1) : null);
      controller.enqueue(chunk);
    },
  });
  const blob = await new Response(response.body?.pipeThrough(counter)).blob().catch(unreachable);
  return sourcesOf([{ path: name, blob }]);
}

function fileName(src: string): string {
  const last = /^(blob|data):/.test(src) ? "" : src.split(/[?#]/)[0]?.split("/").at(-1);
  try {
    return decodeURIComponent(last || "download");
  } catch {
    return last ?? "download";
  }
}
