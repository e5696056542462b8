// A static file server on localhost, for `npm start` and the tests.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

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
 * Serves a folder. Port 0 takes any free one.
 * @param {string} folder
 * @param {{port?: number, onRequest?: (path: string) => void}} [options]
 * @returns {Promise<{url: string, close: () => void}>}
 */
export function serve(folder, { port = 0, onRequest } = {}) {
  const server = createServer(async (request, response) => {
    try {
      const path = decodeURIComponent(new URL(request.url ?? "/", "http://localhost").pathname);
      onRequest?.(path);
      // Normalising an absolute path drops every `..` that would leave the folder.
      const file = join(folder, normalize(path.endsWith("/") ? `${path}index.html` : path));
      const body = await readFile(file);
      const type = TYPES[extname(file)] ?? "application/octet-stream";
      response.writeHead(200, {
        "content-type": type,
        "content-length": body.length,
        "cache-control": "no-store",
      });
      response.end(body);
    } catch {
      response.writeHead(404).end("Not found");
    }
  });
  return new Promise((resolve, reject) => {
    server.once("error", reject).listen(port, "127.0.0.1", () => {
      const address = /** @type {import("node:net").AddressInfo} */ (server.address());
      resolve({
        url: `http://127.0.0.1:${address.port}/`,
        close: () => server.close().closeAllConnections(),
      });
    });
  });
}
