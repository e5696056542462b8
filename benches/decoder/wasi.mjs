// wasi.mjs PROGRAM FOLDER FILE...: runs a WASI program on files of that folder.

import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const [program, folder, ...files] = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args: [program, ...files], preopens: { [folder]: folder } });
const { instance } = await WebAssembly.instantiate(readFileSync(program), wasi.getImportObject());
process.exitCode = wasi.start(instance);
