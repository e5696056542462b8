// The public JavaScript API, the same in a browser and in Node.

import type {
  AnalysisDocument,
  ExportFormat,
  FileRef,
  ImpactDocument,
  Progress,
  SummaryDocument,
} from "../generated/engine.js";
import { Client } from "./client.js";
import type { Method, NamedBlob, Request, StartThread } from "./protocol.js";
import { PreflightError } from "./protocol.js";

/** A file, or a file with its path inside a project. In Node, also the path of a file or folder. */
export type Input = File | NamedBlob | string;
export type Inputs = Input | Iterable<Input>;

export interface OpenOptions {
  /** The text of a `preflight.toml`. */
  config?: string;
  /** The published version. */
  baseline?: Inputs;
  /** `YYYY-MM-DD`, for checks with a date. */
  today?: string;
  onProgress?: (progress: Progress) => void;
  /** Cancels the opening. */
  signal?: AbortSignal;
}

export interface Analysis {
  /** The verdict and findings: the JSON of `check`. */
  summary(): Promise<SummaryDocument>;
  /** The summary with the models, reports and lineage: the JSON of `inspect`. */
  inspect(): Promise<AnalysisDocument>;
  /** What breaks without an object, named as `Table`, `Table[Field]` or by its id. */
  impact(name: string): Promise<ImpactDocument>;
  export(format: ExportFormat): Promise<string>;
  /** Ends the worker and frees its memory. */
  close(): Promise<void>;
}

export function fileRefs(inputs: Inputs): FileRef[] {
  const many = typeof inputs === "object" && inputs !== null && Symbol.iterator in inputs;
  return (many ? [...inputs] : [inputs]).map((input) => {
    if (typeof input === "string") return { path: input };
    if (input instanceof Blob) return { path: input.webkitRelativePath || input.name || "file", blob: input };
    if (typeof input?.path === "string" && input.blob instanceof Blob)
      return { path: input.path, blob: input.blob };
    throw new PreflightError("usage", "A file must be a File or {path, blob}, or in Node a path.");
  });
}

/** `prepare` makes files fit to be sent to the platform's worker. */
export async function openOn(
  start: StartThread,
  prepare: (files: FileRef[]) => FileRef[] | Promise<FileRef[]>,
  inputs: Inputs,
  { config, baseline = [], today, onProgress, signal }: OpenOptions,
): Promise<Analysis> {
  const [files, published] = [await prepare(fileRefs(inputs)), await prepare(fileRefs(baseline))];
  signal?.throwIfAborted();
  const client = new Client(start);
  const cancel = (): void => client.close();
  signal?.addEventListener("abort", cancel);
  try {
    await client.call("open", { files, baseline: published, config, today }, { onProgress });
  } catch (error) {
    client.close();
    throw signal?.aborted ? signal.reason : error;
  } finally {
    signal?.removeEventListener("abort", cancel);
  }

  let closed = false;
  const call = async <M extends Method>(method: M, request: Request<M>) => {
    if (closed) throw new PreflightError("closed", "The analysis was closed.");
    return client.call(method, request);
  };
  return {
    summary: () => call("summary", undefined),
    inspect: async () => JSON.parse(await call("inspect", undefined)),
    impact: (name) => call("impact", name),
    export: (format) => call("export", { format }),
    async close() {
      closed = true;
      client.close();
    },
  };
}
