// The whole default `check` of the release build, in CPU time.

import { basename } from "node:path";
import { count, geometricMean, MIB, mean, size, time, times } from "./figures.mjs";
import { corpusFiles, largeModel, project } from "./inputs.mjs";
import { measure, measureAll, once, ours, pbixray, ripbi } from "./programs.mjs";
import { largeProject, measureChain, stepChain } from "./projects.mjs";

const cost = ({ cpu, bytes }) => `${time(cpu)}, ${size(bytes)}`;

export const corpusRuns = once(() =>
  corpusFiles().map((path) => {
    const [our, their] = measure(7, ours(path), ripbi(path));
    console.error(`  ${basename(path)}: ours ${our && time(our.cpu)}, ripbi ${their && time(their.cpu)}`);
    return { path, our, their };
  }),
);

export function corpus() {
  const runs = corpusRuns().filter(({ our, their }) => our && their);
  const ratios = runs.map(({ our, their }) => our.cpu / their.cpu);
  const [ratio, worst] = [geometricMean(ratios), Math.max(...ratios)];
  const summary = (side) => {
    const seconds = runs.map((run) => run[side].cpu);
    return `${time(mean(seconds))} mean, ${time(Math.max(...seconds))} at worst`;
  };
  return [
    {
      work: `${runs.length} corpus PBIX files that both open`,
      ours: `${summary("our")}; geometric mean **${times(ratio)}**`,
      peer: `ripbi ${summary("their")}`,
      target: "0.5× ripbi",
      met: ratio <= 0.5,
    },
    {
      work: `Our worst of them, ${basename(runs[ratios.indexOf(worst)].path)}`,
      ours: `**${times(worst)}**`,
      target: "1× ripbi",
      met: worst <= 1,
    },
  ];
}

export function large() {
  const path = largeModel(256, "single-threaded");
  const [our, their, python] = measureAll(3, ours(path), ripbi(path), pbixray(path));
  const verifying = { ...ours(path), command: [...ours(path).command, "--verify"] };
  return [
    {
      work: "Synthetic 256 MiB model",
      ours: `${cost(our)}; **${times(our.cpu / their.cpu)}**`,
      peer: `ripbi ${cost(their)}; pbixray ${cost(python)}`,
      target: "0.15× ripbi, 64 MiB",
      met: our.cpu <= 0.15 * their.cpu && our.bytes <= 64 * MIB,
    },
    { work: "The same with `--verify`, which decodes all of it", ours: cost(measureAll(3, verifying)[0]) },
  ];
}

export function scale() {
  return [
    growth("Generated projects", "objects", largeProject, [2000, 20_000, 200_000]),
    growth("Generated chains", "measures", measureChain, [1000, 10_000]),
    growth("Generated chains", "M steps", stepChain, [500, 5000]),
  ];
}

/** Each of `sizes` is ten times the one before. */
function growth(work, unit, generate, sizes) {
  const runs = measureAll(3, ...sizes.map((size) => ours(project(generate, size))));
  const steepest = (key) => Math.max(...runs.slice(1).map((run, n) => run[key] / runs[n][key]));
  return {
    work: `${work} of ${sizes.map(count).join(" / ")} ${unit}`,
    ours: `${runs.map(cost).join(" / ")}; time **${times(steepest("cpu"))}**, memory **${times(steepest("bytes"))}**`,
    target: "12× for each tenfold step",
    met: steepest("cpu") <= 12 && steepest("bytes") <= 12,
  };
}
