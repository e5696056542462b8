// npm start: builds, then serves the app on localhost. It takes the flags of the build, and PORT.

import { join } from "node:path";
import { root } from "./lib/run.mjs";
import { serve } from "./lib/server.mjs";

await import("./build.mjs");
const pkg = join(root, "pkg");
const { url } = await serve(pkg, { port: Number(process.env.PORT ?? 8080) }).catch(() => serve(pkg));
console.log(`\npbix-preflight is at ${url}\nPress Ctrl+C to stop.`);
