// The worker's side of the protocol, the same in a browser and in Node.

import type { Disk, FileRef, Progress } from "../generated/engine.js";
import { Session } from "../generated/engine.js";
import type { FromWorker, Rehearsal, ToWorker } from "./protocol.js";

export interface Platform {
  /** Settles once the WebAssembly module is running. */
  ready: Promise<unknown>;
  post(message: FromWorker): void;
  /** Reads ahead what the engine could not read, or only slowly. */
  preload(files: FileRef[]): Promise<FileRef[]>;
  disk?: Disk;
}

/** Gives the handler of a worker's messages. It answers them in order. */
export function dispatcher(platform: Platform): (message: ToWorker) => void {
  let session: Session | undefined;
  let current = 0;
  let isCalled = false;
  let queue = Promise.resolve();

  async function answer({ id, method, request }: Extract<ToWorker, { id: number }>): Promise<void> {
    try {
      await platform.ready;
      session ??= new Session(
        (progress: Progress) => platform.post({ id: current, progress }),
        platform.disk,
      );
      const lists = (request ?? {}) as { files?: unknown; baseline?: unknown };
      for (const key of ["files", "baseline"] as const) {
        const files = lists[key];
        if (Array.isArray(files)) lists[key] = await platform.preload(files);
      }
      current = id;
      platform.post({ id, result: (session[method] as (request: unknown) => unknown)(request) });
    } catch (thrown) {
      // The engine throws plain objects. An `Error` is a trap, or a module that could not start.
      const message = `The engine stopped (${thrown}). Close other tabs to free memory, then open the file again.`;
      const error = thrown instanceof Error ? { code: "crashed", message } : thrown;
      platform.post({ id, error } as FromWorker);
    }
  }

  async function rehearse(rehearsals: Rehearsal[]): Promise<void> {
    await platform.ready;
    for (const files of rehearsals) {
      // A call can only arrive between two tasks.
      await new Promise((resume) => setTimeout(resume));
      if (isCalled) return;
      const rehearsal = new Session(() => undefined);
      rehearsal.open({ files: await platform.preload(files) });
      rehearsal.overview();
      rehearsal.verdict();
      rehearsal.summary();
      rehearsal.free();
    }
  }

  return (message) => {
    isCalled ||= "id" in message;
    // Whatever stops a rehearsal stops the first real call too, which reports it.
    queue = queue.then(() =>
      "rehearse" in message ? rehearse(message.rehearse).catch(() => undefined) : answer(message),
    );
  };
}
