// Generates synthetic Power BI projects (TMDL and PBIR) of any size, for benchmarks and browser tests.
// Each generator gives a Map from path to text, which `writeFolder` or `zip` turns into an input.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";

/** One table with its columns, measures and relationship, and one page with its visuals: 100 objects. */
const UNIT = { columns: 50, measures: 30, visuals: 17, objects: 100 };

/** @typedef {Map<string, string>} Files */
/** @typedef {{ name: string, columns: string[], measures: [string, string][], steps: string[] }} Table */
/** @typedef {{ table: string, column: string, measure: string }} Chart */

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/**
 * A project of about `objects` objects. Its tables are `Table 0`, `Table 1` and so on, each with columns
 * `Column 0` to `Column 49` and, for table 7, measures `Measure 7.0` to `Measure 7.29`. Half the measures and
 * two thirds of the columns are on no visual. Every table's first measure uses `Measure 0.0`.
 * @returns {Files}
 */
export function largeProject(objects) {
  const units = Math.max(1, Math.round(objects / UNIT.objects));
  const tables = times(units, (t) => ({
    name: `Table ${t}`,
    columns: times(UNIT.columns, (c) => `Column ${c}`),
    measures: times(UNIT.measures, (m) => [`Measure ${t}.${m}`, formula(t, m)]),
    steps: [
      "Table.SelectRows(PREVIOUS, each [Column 1] > 0)",
      'Table.TransformColumnTypes(PREVIOUS, {{"Column 2", Int64.Type}})',
    ],
  }));
  // Eight tables to each parent, so that filter paths stay as short as in real models.
  const relationships = times(units - 1, (n) => [`Table ${n + 1}`, `Table ${n >> 3}`]);
  const pages = times(units, (t) =>
    times(UNIT.visuals, (v) => ({
      table: `Table ${t}`,
      column: `Column ${v}`,
      measure: `Measure ${t}.${v % 15}`,
    })),
  );
  return project(tables, relationships, pages);
}

function formula(t, m) {
  const column = `'Table ${t}'[Column ${m + 2}]`;
  if (m === 0) return t === 0 ? `SUM(${column})` : `SUM(${column}) + [Measure 0.0]`;
  if (m % 3 === 0) return `SUM(${column})`;
  const previous = `[Measure ${t}.${m - 1}]`;
  if (m % 3 === 1) return `CALCULATE(${previous}, KEEPFILTERS(${column} > ${m}))`;
  return `VAR Total = SUMX('Table ${t}', ${column} * 2) RETURN DIVIDE(${previous}, Total)`;
}

/**
 * `length` measures, each of which uses the one before. A visual shows the last.
 * @returns {Files}
 */
export function measureChain(length) {
  const measures = times(length, (m) => [
    `Measure ${m}`,
    m ? `[Measure ${m - 1}] + 1` : "SUM(Facts[Amount])",
  ]);
  return oneTable(measures, []);
}

/**
 * One query of `length` steps, each of which uses the one before.
 * @returns {Files}
 */
export function stepChain(length) {
  const kinds = [
    (n) => `Table.SelectRows(PREVIOUS, each [Amount] <> ${n})`,
    (n) => `Table.AddColumn(PREVIOUS, "Extra ${n}", each [Amount] * ${n})`,
    (n) => `Table.RenameColumns(PREVIOUS, {{"Extra ${n - 1}", "Spare"}})`,
    () => 'Table.RemoveColumns(PREVIOUS, {"Spare"})',
  ];
  return oneTable(
    [["Total", "SUM(Facts[Amount])"]],
    times(length, (n) => kinds[n % kinds.length](n)),
  );
}

function oneTable(measures, steps) {
  const chart = { table: "Facts", column: "Key", measure: measures.at(-1)[0] };
  return project([{ name: "Facts", columns: ["Key", "Amount"], measures, steps }], [], [[chart]]);
}

/**
 * @param {Table[]} tables
 * @param {[string, string][]} relationships the many side, then the one side
 * @param {Chart[][]} pages
 * @returns {Files}
 */
function project(tables, relationships, pages) {
  const files = new Map();
  const json = (path, value) => files.set(path, JSON.stringify(value, null, 2));
  const model = "Generated.SemanticModel";
  json("Generated.pbip", { version: "1.0", artifacts: [{ report: { path: "Generated.Report" } }] });
  json(`${model}/definition.pbism`, { version: "4.0" });
  files.set(`${model}/definition/database.tmdl`, "database\n\tcompatibilityLevel: 1567\n");
  const references = tables.map(({ name }) => `ref table '${name}'\n`).join("");
  files.set(`${model}/definition/model.tmdl`, `model Model\n\tculture: en-GB\n\n${references}`);
  for (const table of tables) files.set(`${model}/definition/tables/${table.name}.tmdl`, tableText(table));
  const relationshipText = ([from, to], n) =>
    `relationship r${n}\n\tfromColumn: '${from}'.'Column 1'\n\ttoColumn: '${to}'.'Column 0'\n\n`;
  if (relationships.length > 0) {
    files.set(`${model}/definition/relationships.tmdl`, relationships.map(relationshipText).join(""));
  }

  const report = "Generated.Report/definition";
  json(`${report}.pbir`, { version: "4.0", datasetReference: { byPath: { path: `../${model}` } } });
  json(`${report}/version.json`, { version: "2.0.0" });
  json(`${report}/report.json`, { themeCollection: {} });
  json(`${report}/pages/pages.json`, { pageOrder: pages.map((_, p) => `page${p}`), activePageName: "page0" });
  pages.forEach((charts, p) => {
    const folder = `${report}/pages/page${p}`;
    const size = { width: 1280, height: 720, displayOption: "FitToPage" };
    json(`${folder}/page.json`, { name: `page${p}`, displayName: `Page ${p}`, ...size });
    for (const [v, chart] of charts.entries())
      json(`${folder}/visuals/chart${v}/visual.json`, visual(chart, v));
  });
  return files;
}

/** @param {Table} table */
function tableText({ name, columns, measures, steps }) {
  const query = [
    'Source = Sql.Database("generated.database.windows.net", "Warehouse")',
    `Step0 = Source{[Schema = "dbo", Item = "${name}"]}[Data]`,
    ...steps.map((step, n) => `Step${n + 1} = ${step.replace("PREVIOUS", `Step${n}`)}`),
  ];
  return [
    `table '${name}'`,
    ...measures.map(([measure, dax]) => `\tmeasure '${measure}' = ${dax}\n\t\tformatString: #,0`),
    ...columns.map((column) => `\tcolumn '${column}'\n\t\tdataType: int64\n\t\tsourceColumn: ${column}`),
    `\tpartition '${name}' = m\n\t\tmode: import\n\t\tsource =\n\t\t\t\tlet\n\t\t\t\t\t` +
      `${query.join(",\n\t\t\t\t\t")}\n\t\t\t\tin\n\t\t\t\t\tStep${steps.length}\n`,
  ].join("\n\n");
}

/** @param {Chart} chart */
function visual({ table, column, measure }, place) {
  const well = (kind, Property) => {
    const field = { [kind]: { Expression: { SourceRef: { Entity: table } }, Property } };
    return { projections: [{ field, queryRef: `${table}.${Property}` }] };
  };
  return {
    name: `chart${place}`,
    position: { x: (place % 5) * 256, y: Math.floor(place / 5) * 180, z: place, width: 250, height: 174 },
    visual: {
      visualType: "clusteredBarChart",
      query: { queryState: { Category: well("Column", column), Y: well("Measure", measure) } },
    },
  };
}

/** @param {Files} files */
export function writeFolder(folder, files) {
  for (const [path, text] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/**
 * The files as one ZIP of at most 65,535 members, which a page can take as a single file.
 * @param {Files} files
 */
export function zip(files) {
  const u16 = (n) => Buffer.from(Uint16Array.of(n).buffer);
  const u32 = (n) => Buffer.from(Uint32Array.of(n).buffer);
  const [members, directory] = [[], []];
  let offset = 0;
  for (const [path, text] of files) {
    // A gzip stream is a 10-byte header, the deflated bytes, and then the checksum and length that ZIP wants.
    const gzip = gzipSync(text);
    // Bytes are stored as they are, as Power BI stores a model.
    const isStored = Buffer.isBuffer(text);
    const [name, body] = [Buffer.from(path), isStored ? text : gzip.subarray(10, -8)];
    const [version, utf8Names, method, time, date] = [20, 0x800, isStored ? 0 : 8, 0, 0x21].map(u16);
    const sizes = [gzip.subarray(-8, -4), u32(body.length), gzip.subarray(-4), u16(name.length), u16(0)];
    const header = Buffer.concat([version, utf8Names, method, time, date, ...sizes]);
    members.push(Buffer.concat([u32(0x04034b50), header, name, body]));
    directory.push(u32(0x02014b50), version, header, Buffer.alloc(10), u32(offset), name);
    offset += members.at(-1).length;
  }
  const listing = Buffer.concat(directory);
  const end = [
    u32(0x06054b50),
    u32(0),
    u16(files.size),
    u16(files.size),
    u32(listing.length),
    u32(offset),
    u16(0),
  ];
  return Buffer.concat([...members, listing, ...end]);
}
