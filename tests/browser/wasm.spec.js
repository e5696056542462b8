// The page's engine in a browser's worker, where `usize` has 32 bits and the stack is small.

import { readFileSync } from "node:fs";
import { test as base, expect, fixture } from "./support.js";

const shop = readFileSync(fixture("shop.pbix"));

/** Runs in the worker. A trap is thrown on, so that it fails the test. */
async function analyseInWorker({ bytes, text, impactOf }) {
  const { Session } = await self.engine;
  const content = bytes ?? new TextEncoder().encode(text);
  const session = new Session(() => undefined);
  try {
    session.open({ files: [{ path: "file", bytes: content }] });
  } catch (thrown) {
    if (thrown instanceof Error) throw thrown;
    return { refusal: thrown };
  }

  session.scan();
  const result = {
    summary: session.summary(),
    rows: JSON.parse(session.inspect()).models[0]?.tables.map((table) => table.rows),
    affected: impactOf && session.impact(impactOf).affected.map((entry) => entry.kind),
  };
  session.free();
  return result;
}

const test = base.extend({
  // Opens `{bytes}` or `{text}`, scans its values, and gives the results or the `refusal`.
  async analyse({ page, site }, use) {
    const source = `self.engine = import("${site.url}www/generated/engine.js").then(async (engine) => {
      await engine.default({ module_or_path: "${site.url}www/generated/engine_bg.wasm" });
      return engine;
    });
    postMessage("started");`;
    // Any document of the site will do, as long as it has no security policy.
    await page.goto(`${site.url}package.json`);
    const created = page.waitForEvent("worker");
    await page.evaluate((source) => {
      window.worker = new Worker(URL.createObjectURL(new Blob([source])));
      return new Promise((resolve) => window.worker.addEventListener("message", () => resolve()));
    }, source);

    const worker = await created;
    await use((input) => worker.evaluate(analyseInWorker, input));
  },
});

/** A model of one table, with the column `T[a]`, this query, and measures named `m0`, `m1`... */
function model(m, formulas = []) {
  const table = {
    name: "T",
    columns: [{ name: "a", sourceColumn: "a" }],
    measures: formulas.map((expression, index) => ({ name: `m${index}`, expression })),
    partitions: [{ name: "T", source: { type: "m", expression: m } }],
  };
  return { text: JSON.stringify({ model: { tables: [table] } }) };
}

const nested = (open, inner, close, depth) => open.repeat(depth) + inner + close.repeat(depth);

test("a PBIX gives its model, values and impact", async ({ analyse }) => {
  const { summary, rows, affected } = await analyse({
    bytes: new Uint8Array(shop),
    impactOf: "Sales[Revenue]",
  });
  expect(rows).toEqual([4, 12]);
  expect(summary.findings.map(({ check }) => check)).toContain("sensitive-values-exposed");
  expect(affected).toContain("visual");
});

test("a file cut short anywhere is refused or has a gap", async ({ analyse }) => {
  for (let length = 0; length < shop.length; length += 97) {
    const { refusal, summary } = await analyse({ bytes: new Uint8Array(shop.subarray(0, length)) });
    expect(refusal !== undefined || summary.gaps.length > 0, `${length} bytes`).toBe(true);
  }
});

test("nesting within the limit is read", async ({ analyse }) => {
  const formulas = [nested("(", "1", ")", 250), nested("CALCULATE(", "SUM(T[a])", ")", 120)];
  const m = nested("Table.Buffer(", '#table({"a"}, {})', ")", 120);
  const { summary } = await analyse(model(m, formulas));
  expect(summary.gaps).toEqual([]);
});

test("nesting past the limit is a gap and no overflow", async ({ analyse }) => {
  const deep = (open, close) => nested(open, "1", close, 20_000);
  const models = [
    model("1", [deep("IF(", ")")]),
    model(deep("{", "}")),
    model(deep("each ", "")),
    model(deep("let a = ", " in a")),
  ];
  for (const input of models) expect((await analyse(input)).summary.verdict).toBe("incomplete");

  expect(await analyse({ text: deep('{"model":', "}") })).toHaveProperty("refusal");
});

test("deep or long SQL and endless recursion do not overflow", async ({ analyse }) => {
  const sql = (text) => `Sql.Database("s", "d", [Query = "${text}"])`;
  const queries = [
    sql(`select ${nested("(", "x", ")", 5000)} as a from t`),
    sql(`select x${" + x".repeat(50_000)} as a from t`),
    sql(`select a from t${" union select a from t".repeat(10_000)}`),
    sql(nested("select a from (", "select a from t", ") x", 250)),
    'let f = (x) => @f(x), s = Sql.Database("s", "d") in f(s)',
  ];
  for (const m of queries) expect((await analyse(model(m))).summary.sources).toHaveLength(1);
});

test("long chains use no recursion", async ({ analyse }) => {
  const steps = Array.from({ length: 5000 }, (_, index) => `, s${index + 1} = Table.Buffer(s${index})`);
  const m = `let s0 = Csv.Document(File.Contents("a.csv"))${steps.join("")} in s5000`;
  const formulas = Array.from({ length: 10_000 }, (_, index) =>
    index === 0 ? "SUM(T[a])" : `[m${index - 1}]`,
  );
  const { affected } = await analyse({ ...model(m, formulas), impactOf: "T[a]" });
  expect(affected).toHaveLength(10_000);
});
