// node scripts/try-installs.mjs [WAY...]: installs the project as its users do, each way in
// an empty folder outside the checkout, and checks a PBIX with the result.
// The git ways install the last commit.

import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { exe, fail, npm, output, root, run, target } from "./lib/run.mjs";

const { name, version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const repository = pathToFileURL(root).href;
const CHECK = ["check", "shop.pbix", "--format", "json", "--fail-on", "never"];

/** Each way gives the JSON of `check`. @type {Record<string, (folder: string) => string>} */
const WAYS = {
  "npm-pack"(folder) {
    npm(["pack", "--pack-destination", folder, "--loglevel", "warn"]);
    return installPackage(folder, join(folder, `${name}-${version}.tgz`));
  },
  "npm-git": (folder) => installPackage(folder, `git+${repository}`),
  "cargo-git": (folder) => installCrate(folder, ["--git", repository, name]),
  "cargo-package"(folder) {
    run("cargo", ["package", "--no-verify", "--allow-dirty"]);
    copyFileSync(join(target, "package", `${name}-${version}.crate`), join(folder, "crate.tgz"));
    run("tar", ["-xzf", "crate.tgz"], { cwd: folder });
    return installCrate(folder, ["--path", join(folder, `${name}-${version}`)]);
  },
};

/** @param {string} folder @param {string} from */
function installPackage(folder, from) {
  writeFileSync(join(folder, "package.json"), '{"private": true, "type": "module"}');
  npm(["install", from], { cwd: folder });
  for (const file of ["index.html", "element.js", "types/element.d.ts", "schemas/check.schema.json"]) {
    assert(existsSync(join(folder, "node_modules", name, "pkg", file)), `the package lacks ${file}`);
  }

  const program = `import { open } from "${name}";
    const analysis = await open("shop.pbix");
    console.log(JSON.stringify(await analysis.summary()));`;
  const imported = output(process.execPath, ["--input-type=module", "--eval", program], { cwd: folder });
  const printed = npm(["exec", "--no", "--", name, ...CHECK], {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  assert.deepEqual(JSON.parse(imported), JSON.parse(printed));
  return printed;
}

/** @param {string} folder @param {string[]} from */
function installCrate(folder, from) {
  run("cargo", ["install", ...from, "--root", folder], { cwd: folder });
  return output(join(folder, "bin", name + exe), CHECK, { cwd: folder });
}

const named = process.argv.slice(2);
for (const way of named.length > 0 ? named : Object.keys(WAYS)) {
  const install = WAYS[way] ?? fail(`There is no way "${way}". The ways: ${Object.keys(WAYS).join(", ")}.`);
  const folder = mkdtempSync(join(tmpdir(), `${name}-${way}-`));
  copyFileSync(join(root, "tests/fixtures/shop.pbix"), join(folder, "shop.pbix"));

  /** @type {{gaps: unknown[], findings: {check: string}[]}} */
  const { gaps, findings } = JSON.parse(install(folder));
  assert.deepEqual(gaps, []);
  assert(findings.some((finding) => finding.check === "unused-measure"));

  rmSync(folder, { recursive: true });
  console.log(`${way}: installed, and checked a PBIX.`);
}
