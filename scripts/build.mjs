// npm run build [-- FLAG...]: builds all of pkg/. scripts/lib/build.mjs lists the flags.

import { build, buildFlags } from "./lib/build.mjs";

await build(buildFlags());
