// A program written against the first release, commit 0af44a3, which uses all of its JavaScript API.
//
// It stands for other people's programs. If a change breaks it, mend the package and leave this as it is.
// Run it with Node from the root of the checkout. It throws if anything differs.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { open, PreflightError } from "pbix-preflight";

const SHOP = "tests/fixtures/shop.pbix";
const REVENUE_ID = "cdffee99e54614e4";

/** Asserts that a value has each of some members, which are separated by spaces. */
function assertHas(value, members) {
  for (const member of members.split(" ")) assert.ok(member in value, `${member} is missing`);
}

function assertRejects(promise, code) {
  return assert.rejects(promise, (error) => {
    assert.ok(error instanceof PreflightError && error instanceof Error);
    assert.deepEqual([error.name, error.code], ["PreflightError", code]);
    return true;
  });
}

async function opensEveryKindOfInput() {
  const file = new File([readFileSync(SHOP)], "shop.pbix");
  for (const inputs of [SHOP, [SHOP], file, new Set([file]), { path: "reports/shop.pbix", blob: file }]) {
    const analysis = await open(inputs);
    assert.equal((await analysis.summary()).inputs[0].name, "shop.pbix");
    await analysis.close();
  }
}

async function takesEveryOption() {
  const reports = [];
  /** @type {import("pbix-preflight").OpenOptions} */
  const options = {
    config: '[checks]\nunused-measure = "error"\n[[suppress]]\ncheck = "unused-column"\nreason = "Known"',
    baseline: "sample/published",
    today: "2026-12-25",
    onProgress: (progress) => reports.push(progress),
    signal: new AbortController().signal,
  };
  const analysis = await open("sample/current", options);
  const summary = await analysis.summary();
  await analysis.close();

  assert.deepEqual([summary.schemaVersion, summary.verdict, summary.today], [1, "blocked", "2026-12-25"]);
  assert.equal(summary.findings.find(({ check }) => check === "unused-measure")?.severity, "error");
  assert.equal(summary.findings.find(({ check }) => check === "republish-breaks-fields")?.new, true);
  assert.equal(summary.suppressed[0]?.reason, "Known");

  assertHas(reports[0], "phase file fraction");
  assertHas(summary, "headline notes gaps reportsWithoutModel");
  assertHas(summary.inputs[0], "name bytes checksumSkipped");
  assertHas(summary.findings[0], "message fix objects subject file line question fingerprint");
  assertHas(summary.notChecked[0], "check reason");
  assertHas(summary.sources[0], "id connector location gateway reason credentials tables");
}

async function inspects(analysis) {
  const { verdict, models, reports, lineage } = await analysis.inspect();
  assert.equal(verdict, (await analysis.summary()).verdict);

  const sales = models[0].tables.find(({ name }) => name === "Sales");
  assert.equal(sales.measures.find(({ name }) => name === "Revenue").id, REVENUE_ID);

  assertHas(models[0], "id name roles");
  assertHas(sales, "id description hidden autoDate mode rows bytes");
  assertHas(sales.columns[0], "id name description hidden dataType expression bytes cardinality");
  assertHas(sales.measures[0], "id name description hidden expression");
  assertHas(models[0].relationships[0], "id from to active cardinality crossFilter");
  assertHas(models[0].queries[0], "id name table expression");
  assertHas(reports[0], "id name format model pairing");
  assertHas(reports[0].pages[0], "id name displayName hidden groups");
  assertHas(reports[0].pages[0].visuals[0], "id name type hidden broken fields");
  assertHas(lineage.nodes[0], "id kind name parent usage");
  assertHas(lineage.edges[0], "from to kind certain step");
}

async function asksWhatBreaks(analysis) {
  const impact = await analysis.impact("Sales[Revenue]");
  assert.deepEqual(await analysis.impact(REVENUE_ID), impact);
  assert.equal(impact.affected.find(({ kind }) => kind === "visual").effect, "breaks");

  assertHas(impact, "schemaVersion gaps object headline notes");
  assertHas(impact.changes[0], "id label action");
  assertHas(impact.affected[0], "id kind name label certain via edge effect step");
  await assertRejects(analysis.impact("Nothing"), "usage");
}

async function exportsEveryFormat(analysis) {
  const formats = ["html", "markdown", "csv", "mermaid", "dot", "openlineage", "snapshot"];
  // `map` calls the method without its object, and gives it the index as a second argument.
  const texts = await Promise.all(formats.map(analysis.export));
  for (const text of texts) assert.match(text, /Customers/);
}

async function failsInKnownWays(closed) {
  await assertRejects(closed.summary(), "closed");
  await assertRejects(open("missing.pbix"), "io");
  await assertRejects(open(new File([], "empty.pbix")), "empty");
  await assertRejects(open(SHOP, { config: "?" }), "config");
  await assert.rejects(open(SHOP, { signal: AbortSignal.abort() }), { name: "AbortError" });
  assert.equal(new PreflightError("usage", "Mine").message, "Mine");
}

function findsTheFilesOfThePackage() {
  const { resolve } = createRequire(import.meta.url);
  const schemas = "check check-each config diff impact inspect plan snapshot unused".split(" ");
  const files = [
    "element",
    "index.html",
    "package.json",
    ...schemas.map((name) => `schemas/${name}.schema.json`),
  ];
  for (const file of files) assert.ok(readFileSync(resolve(`pbix-preflight/${file}`)).length > 0, file);
}

await opensEveryKindOfInput();
await takesEveryOption();

const shop = await open(SHOP);
await inspects(shop);
await asksWhatBreaks(shop);
await exportsEveryFormat(shop);
await shop.close();

await failsInKnownWays(shop);
findsTheFilesOfThePackage();
console.log("compatible");
