// npm start [-- FLAG...]: builds the page, then serves it on localhost.
// It takes the flags of the build. PORT sets the port.

import { join } from "node:path";
import { build, buildFlags } from "./lib/build.mjs";
import { root } from "./lib/run.mjs";
import { serve } from "./lib/server.mjs";

const DEFAULT_PORT = 8080;

await build({ ...buildFlags(), page: true });

const pkg = join(root, "pkg");
const port = Number(process.env.PORT ?? DEFAULT_PORT);
// If the port is taken, any free one will do.
const { url } = await serve(pkg, { port }).catch(() => serve(pkg));
console.log(`\npbix-preflight is at ${url}\nPress Ctrl+C to stop.`);
