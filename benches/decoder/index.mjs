// The XPress9 decoder alone, on the corpus's streams in memory.

import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cache, output, run } from "../../scripts/lib/run.mjs";
import { times } from "../figures.mjs";
import { corpusFiles } from "../inputs.mjs";
import { python } from "../programs.mjs";

const WASI = "wasm32-wasip1";

export function decoder() {
  const folder = join(cache, "bench/decoder");
  const [streamFolder, native, wasm] = ["streams", "native", "decode.wasm"].map((name) => join(folder, name));
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(streamFolder, { recursive: true });
  python("decoder/peer.py", ["extract", streamFolder, ...corpusFiles()]);
  const streams = readdirSync(streamFolder).map((name) => join(streamFolder, name));

  // The levels are those of the release and wasm profiles in Cargo.toml.
  const build = (level, ...args) =>
    run("rustc", ["benches/decoder/decode.rs", "--edition=2024", `-Copt-level=${level}`, "-Clto", ...args]);
  run("rustup", ["target", "add", WASI]);
  build("3", "-o", native);
  build("z", "--target", WASI, "-o", wasm);

  const contenders = [
    () => python("decoder/peer.py", ["time", ...streams]),
    () => output(native, streams),
    () =>
      output(process.execPath, ["--no-warnings", "benches/decoder/wasi.mjs", wasm, streamFolder, ...streams]),
  ];
  const speed = (contender) => {
    const [bytes, seconds] = contender().split(" ").map(Number);
    return bytes / seconds / 1e6;
  };
  const rounds = [1, 2, 3].map(() => contenders.map(speed));
  const [peer, ...speeds] = contenders.map((_, n) => Math.max(...rounds.map((round) => round[n])));
  return [
    ["native", 2],
    ["wasm in Node", 1.5],
  ].map(([where, goal], n) => ({
    work: `XPress9 decode of ${streams.length} corpus streams, ${where}`,
    ours: `${Math.round(speeds[n])} MB/s; **${times(speeds[n] / peer)}**`,
    peer: `xpress9 ${Math.round(peer)} MB/s`,
    target: `${goal}× xpress9`,
    met: speeds[n] >= goal * peer,
  }));
}
