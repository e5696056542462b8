// Bundles the TypeScript and the engines into the files of pkg/.

import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { fail, root, tool } from "./run.mjs";
import { engineFile } from "./wasm.mjs";

const pkg = join(root, "pkg");
const MAX_GZIPPED_PAGE_BYTES = 4_000_000;

// The page keeps the engine in an attribute. Inside the script, the browser would have to hash
// those megabytes for the security policy, and scan them as JavaScript, before it ran anything.
const ENGINE_IN_PAGE = 'document.getElementById("engine").dataset.wasm';

/** @param {{dev: boolean, withNode: boolean}} options */
export async function bundle({ dev, withNode }) {
  for (const name of readdirSync(pkg)) {
    if (name !== "README.md") rmSync(join(pkg, name), { recursive: true });
  }

  await writeBrowserFiles(dev);
  if (withNode) await writeNodeFiles();
  cpSync(join(root, "schemas"), join(pkg, "schemas"), { recursive: true });
  if (dev) return;

  if (withNode) writeDeclarations();
  checkPageSize();
}

/**
 * The text of one file of www/ with all that it imports.
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} options
 */
async function compile(entry, options) {
  const common = { absWorkingDir: root, bundle: true, write: false, target: "es2022" };
  const { outputFiles } = await build({ entryPoints: [`www/${entry}`], ...common, ...options });
  return outputFiles?.[0]?.text ?? "";
}

/**
 * Each holds the worker and the engine, so that nothing is fetched.
 * @param {boolean} dev
 */
async function writeBrowserFiles(dev) {
  const minify = !dev;
  // Base64 compresses badly, so the engine is compressed before it is encoded.
  const engine = gzipSync(readFileSync(engineFile("page")), { level: dev ? 1 : 9 }).toString("base64");
  const embedded = {
    wasm: JSON.stringify(engine),
    worker: JSON.stringify(await compile("engine/browser-worker.ts", { format: "iife", minify })),
    styles: JSON.stringify(await compile("styles/index.css", { minify })),
    sample: JSON.stringify(sampleFiles()),
  };

  const forScripts = { minify, plugins: [embeddedPlugin(embedded)] };
  const forPage = { minify, plugins: [embeddedPlugin({ ...embedded, wasm: ENGINE_IN_PAGE })] };
  const files = {
    "index.html": pageAround(await compile("app.ts", { format: "iife", ...forPage }), engine),
    "element.js": await compile("element.ts", { format: "iife", ...forScripts }),
    "browser.js": await compile("engine/browser.ts", { format: "esm", ...forScripts }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(pkg, name), text);
}

async function writeNodeFiles() {
  const options = /** @type {const} */ ({ format: "esm", platform: "node" });
  for (const name of ["node", "node-worker"]) {
    writeFileSync(join(pkg, `${name}.js`), await compile(`engine/${name}.ts`, options));
  }

  const cli = await compile("engine/cli.ts", { ...options, banner: { js: "#!/usr/bin/env node" } });
  writeFileSync(join(pkg, "cli.js"), cli, { mode: 0o755 });
  cpSync(engineFile("node"), join(pkg, "engine.wasm"));
}

/** Only the two entry points and what they name are public. The rest of the page is left out. */
function writeDeclarations() {
  tool("typescript", "tsc", ["--project", "www/tsconfig.types.json"]);
  for (const name of ["element", "engine/browser", "engine/api", "engine/protocol"]) {
    cpSync(join(root, `www/generated/types/${name}.d.ts`), join(pkg, `types/${name}.d.ts`));
  }
  cpSync(join(root, "www/generated/engine.d.ts"), join(pkg, "types/generated/engine.d.ts"));
}

function checkPageSize() {
  const bytes = gzipSync(readFileSync(join(pkg, "index.html"))).length;
  const limit = MAX_GZIPPED_PAGE_BYTES.toLocaleString("en");
  console.error(`Built pkg/index.html: ${bytes.toLocaleString("en")} bytes gzipped, of ${limit} allowed.`);
  if (bytes > MAX_GZIPPED_PAGE_BYTES) fail("The page is too large.");
}

/**
 * Makes `import value from "embedded:name"` give the value of the JavaScript in `expressions[name]`.
 * www/embedded.d.ts has the types.
 * @param {Record<string, string>} expressions
 * @returns {import("esbuild").Plugin}
 */
function embeddedPlugin(expressions) {
  return {
    name: "embedded",
    setup(builder) {
      builder.onResolve({ filter: /^embedded:/ }, ({ path }) => ({
        path: path.split(":")[1],
        namespace: "embedded",
      }));
      builder.onLoad({ filter: /./, namespace: "embedded" }, ({ path }) => ({
        contents: `export default ${expressions[path]}`,
      }));
    },
  };
}

/** The text of the sample's files, by their paths below sample/. */
function sampleFiles() {
  const folder = join(root, "sample");
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((path) => path.replaceAll("\\", "/"))
    .filter((path) => statSync(join(folder, path)).isFile())
    .sort();
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

/**
 * The page that holds the app's script and the engine.
 * @param {string} script
 * @param {string} engine
 */
function pageAround(script, engine) {
  const template = readFileSync(join(root, "www/index.html"), "utf8");
  const style = /<style>(.*?)<\/style>/s.exec(template)?.[1] ?? "";
  // Inside a script element, `<!--` changes where the element ends.
  const inlineScript = script.replaceAll("<!--", "\\x3C!--");

  // The script is given by a function, or `replace` would expand each `$&` in it.
  return template
    .replace("%POLICY%", securityPolicy(inlineScript, style))
    .replace("%ENGINE%", engine)
    .replace("<script></script>", () => `<script>${inlineScript}</script>`);
}

/**
 * A Content Security Policy that allows this script and this style, and no request.
 * @param {string} script
 * @param {string} style
 */
function securityPolicy(script, style) {
  /** @param {string} text */
  const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  return [
    "default-src 'none'",
    `script-src ${hash(script)} 'wasm-unsafe-eval'`,
    `style-src ${hash(style)}`,
    "worker-src blob:",
    "img-src data: blob:",
    "connect-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}
