// The XPress9 decoder alone, on the corpus's streams in memory.

import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { cache, output, root, run } from "../../scripts/lib/run.mjs";
import { times } from "../figures.mjs";
import { corpusFiles } from "../inputs.mjs";
import { python } from "../programs.mjs";

const WASI = "wasm32-wasip1";
const ROUNDS = 3;

const folder = join(cache, "bench/decoder");
const streamFolder = join(folder, "streams");

export function decoder() {
  const streams = extractStreams();
  run("rustup", ["target", "add", WASI]);
  const native = buildDecoder("release", "native");
  const wasm = buildDecoder("wasm", "decode.wasm", "--target", WASI);

  const inNode = ["--no-warnings", "benches/decoder/wasi.mjs", wasm, streamFolder, ...streams];
  const [peerSpeed, nativeSpeed, wasmSpeed] = bestSpeeds([
    () => python("decoder/peer.py", ["time", ...streams]),
    () => output(native, streams),
    () => output(process.execPath, inNode),
  ]);

  const row = (where, speed) => ({
    work: `XPress9 decode of ${streams.length} corpus streams, ${where}`,
    ours: `${Math.round(speed)} MB/s; **${times(speed / peerSpeed)}**`,
    peer: `xpress9 ${Math.round(peerSpeed)} MB/s`,
  });
  return [row("native", nativeSpeed), row("wasm in Node", wasmSpeed)];
}

/** Copies the streams out of the corpus's files, and gives their paths. */
function extractStreams() {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(streamFolder, { recursive: true });
  python("decoder/peer.py", ["extract", streamFolder, ...corpusFiles()]);
  return readdirSync(streamFolder).map((name) => join(streamFolder, name));
}

/** Builds decode.rs at the level of optimisation that a profile gives it, and gives its path. */
function buildDecoder(profile, name, ...args) {
  const manifest = parseToml(readFileSync(join(root, "Cargo.toml"), "utf8"));
  const level = manifest.profile[profile]["opt-level"];
  const flags = ["--edition=2024", `-Copt-level=${level}`, "-Ccodegen-units=1", "-Cpanic=abort"];

  const path = join(folder, name);
  run("rustc", ["benches/decoder/decode.rs", ...flags, ...args, "-o", path]);
  return path;
}

/** Each contender prints the bytes that it decoded and the seconds taken. This gives MB/s. */
function bestSpeeds(contenders) {
  const best = contenders.map(() => 0);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, contender] of contenders.entries()) {
      const [bytes, seconds] = contender().split(" ").map(Number);
      best[index] = Math.max(best[index], bytes / seconds / 1e6);
    }
  }
  return best;
}
