import pbix from "embedded:pbix";
import { fromBase64 } from "../engine/base64";
import type { Rehearsal } from "../engine/protocol";
import { sampleSources } from "./sample";

/** A browser optimises a function only once it has run for a while. The decoder of models needs about this many. */
const PBIX_ROUNDS = 40;

/** What the engine practises on: the sample reaches most of its code, and a PBIX the readers that a project lacks. */
export function rehearsals(): Rehearsal[] {
  const bytes = fromBase64(pbix);
  const sample = sampleSources("current", "Sample").flatMap((source) => source.files);
  const inMemory = [{ path: "Shop.pbix", bytes }];
  return [[{ path: "Shop.pbix", blob: new Blob([bytes]) }], sample, ...Array(PBIX_ROUNDS).fill(inMemory)];
}
