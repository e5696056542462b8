// A static file server on localhost, for `npm start` and the tests.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, sep } from "node:path";

/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".png": "image/png",
};

/**
 * The file that a request's path names. It throws if that is outside the folder.
 * @param {string} folder
 * @param {string} path
 */
function fileIn(folder, path) {
  const file = join(folder, path.endsWith("/") ? `${path}index.html` : path);
  if (!file.startsWith(join(folder, sep))) throw new Error(`${path} is outside the folder.`);
  return file;
}

/**
 * Serves a folder. Port 0 takes any free one.
 * @param {string} folder
 * @param {{port?: number, onRequest?: (path: string) => void}} [options]
 * @returns {Promise<{url: string, close: () => void}>}
 */
export async function serve(folder, { port = 0, onRequest } = {}) {
  const server = createServer(async (request, response) => {
    try {
      const path = decodeURIComponent(new URL(request.url ?? "/", "http://localhost").pathname);
      onRequest?.(path);

      const file = fileIn(folder, path);
      const body = await readFile(file);
      response.writeHead(200, {
        "content-type": TYPES[extname(file)] ?? "application/octet-stream",
        "content-length": body.length,
        "cache-control": "no-store",
      });
      response.end(body);
    } catch {
      response.writeHead(404).end("Not found");
    }
  });

  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${address.port}/`,
    close: () => server.close().closeAllConnections(),
  };
}
