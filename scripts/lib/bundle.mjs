// Bundles the TypeScript and the engine into the files of pkg/.

import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { fail, root, tool } from "./run.mjs";
import { wasmFile } from "./wasm.mjs";

const pkg = join(root, "pkg");
const GZIPPED_BUDGET = 2_000_000;

/** @typedef {import("esbuild").BuildOptions} BuildOptions */

/** @param {boolean} dev */
export async function bundle(dev) {
  for (const name of readdirSync(pkg)) {
    if (name !== "README.md") rmSync(join(pkg, name), { recursive: true });
  }
  /** @param {string} entry @param {BuildOptions} options */
  const compile = async (entry, options) => {
    const common = { absWorkingDir: root, bundle: true, write: false, minify: !dev, target: "es2022" };
    const { outputFiles } = await build({ entryPoints: [`www/${entry}`], ...common, ...options });
    return outputFiles?.[0]?.text ?? "";
  };

  // Browsers get the worker and the engine inside the script, so that nothing is fetched. Compressing the
  // engine first keeps Base64 from spoiling the compression of the page.
  const plugins = [
    embedded({
      worker: await compile("engine/browser-worker.ts", { format: "iife" }),
      wasm: gzipSync(readFileSync(wasmFile), { level: dev ? 1 : 9 }).toString("base64"),
      styles: await compile("styles/index.css", {}),
      sample: sample(),
      pbix: readFileSync(join(root, "tests/fixtures/shop.pbix"), "base64"),
    }),
  ];
  const page = pageOf(await compile("app.ts", { format: "iife", plugins }));
  const node = /** @type {const} */ ({ format: "esm", platform: "node", minify: false });
  const files = {
    "index.html": page,
    "element.js": await compile("element.ts", { format: "iife", plugins }),
    "browser.js": await compile("engine/browser.ts", { format: "esm", plugins }),
    "node.js": await compile("engine/node.ts", node),
    "node-worker.js": await compile("engine/node-worker.ts", node),
    "cli.js": await compile("engine/cli.ts", { ...node, banner: { js: "#!/usr/bin/env node" } }),
  };
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(pkg, name), text, { mode: name === "cli.js" ? 0o755 : 0o644 });
  }
  cpSync(wasmFile, join(pkg, "engine.wasm"));
  if (existsSync(join(root, "schemas")))
    cpSync(join(root, "schemas"), join(pkg, "schemas"), { recursive: true });
  if (dev) return;

  declareTypes();
  const size = gzipSync(page).length;
  console.error(`Built pkg/index.html: ${size.toLocaleString("en")} bytes gzipped.`);
  if (size > GZIPPED_BUDGET) fail(`That is over the budget of ${GZIPPED_BUDGET.toLocaleString("en")} bytes.`);
}

/**
 * Gives `import value from "embedded:name"`. www/embedded.d.ts has the types.
 * @param {Record<string, unknown>} values
 * @returns {import("esbuild").Plugin}
 */
function embedded(values) {
  return {
    name: "embedded",
    setup(builder) {
      builder.onResolve({ filter: /^embedded:/ }, ({ path }) => ({
        path: path.split(":")[1],
        namespace: "embedded",
      }));
      builder.onLoad({ filter: /./, namespace: "embedded" }, ({ path }) => ({
        contents: `export default ${JSON.stringify(values[path])}`,
      }));
    },
  };
}

/** Keeps the declarations of the two entry points and of what they name. The rest of the page is not public. */
function declareTypes() {
  tool("typescript", "tsc", ["--project", "www/tsconfig.types.json"]);
  for (const name of ["element", "engine/browser", "engine/api", "engine/protocol"]) {
    cpSync(join(root, `www/generated/types/${name}.d.ts`), join(pkg, `types/${name}.d.ts`));
  }
  cpSync(join(root, "www/generated/engine.d.ts"), join(pkg, "types/generated/engine.d.ts"));
}

/** The sample's files by their paths below sample/. */
function sample() {
  const folder = join(root, "sample");
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }).sort() : [];
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(
    files.map((path) => [path.replaceAll("\\", "/"), readFileSync(join(folder, path), "utf8")]),
  );
}

/**
 * The page around the app's script, under a policy that allows that script, its style, and no request.
 * @param {string} script
 */
function pageOf(script) {
  const template = readFileSync(join(root, "www/index.html"), "utf8");
  const style = /<style>(.*?)<\/style>/s.exec(template)?.[1] ?? "";
  // Inside a script element, `<!--` changes where the element ends.
  const inline = script.replaceAll("<!--", "\\x3C!--");
  /** @param {string} text */
  const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = [
    "default-src 'none'",
    `script-src ${hash(inline)} 'wasm-unsafe-eval'`,
    `style-src ${hash(style)}`,
    "worker-src blob:",
    "img-src data: blob:",
    "connect-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  return template
    .replace("%POLICY%", policy)
    .replace("<script></script>", () => `<script>${inline}</script>`);
}
