import sample from "embedded:sample";
import { type FileSource, sourcesOf } from "./sources";

/** One version of the built-in project, as a folder of that name. */
export function sampleSources(version: "current" | "published", name: string): FileSource[] {
  const files = Object.entries(sample)
    .filter(([path]) => path.startsWith(`${version}/`))
    .map(([path, text]) => ({ path: name + path.slice(version.length), blob: new Blob([text]) }));
  return sourcesOf(files);
}
