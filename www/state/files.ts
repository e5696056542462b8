import { batch, signal } from "@preact/signals";
import { Client } from "../engine/client";
import { type FailureCode, type NamedBlob, PreflightError, type StartThread } from "../engine/protocol";
import { today } from "../format";
import type { Phase, Progress, SettingsFile } from "../generated/engine.js";
import { fetchSource } from "./fetch-source";
import { readSettings, type Settings } from "./settings";
import { type FileSource, isReadable, isSettings, merged, settingsIn } from "./sources";

/** What is analysed: the files to publish, and the version that they replace. */
export type Opened = {
  current: readonly FileSource[];
  published: readonly FileSource[];
  /** Every byte is read, and its checksum verified. */
  verify?: boolean;
};

export type Activity = { phase: Phase | "download"; file: string; fraction: number | null };
export type Failure = { code: FailureCode; message: string };
/** A source that has changed on disk, and that only the user can hand over again. */
export type StaleSource = { source: FileSource; answer: (again: FileSource | undefined) => void };

/** What the files need from the rest of the state. */
export type FilesOwner = {
  settings: Settings;
  /** Another analysis has taken the place of the last. */
  replaced(isOfSameFiles: boolean): Promise<void>;
  failed(failure: Failure): void;
};

/**
 * The open files and the worker that holds their analysis. Each opening gets a worker of its own,
 * so the last analysis outlives a failure or a cancellation, and is freed once the next is ready.
 */
export class Files {
  readonly opened = signal<Opened | null>(null);
  readonly activity = signal<Activity | null>(null);
  readonly stale = signal<StaleSource | null>(null);
  client: Client;
  #opening: AbortController | undefined;

  constructor(
    private readonly start: StartThread,
    private readonly owner: FilesOwner,
  ) {
    this.client = new Client(start);
  }

  /** Replaces the open files. If all are new copies of open files, the other open files stay. */
  async open(sources: readonly FileSource[]): Promise<void> {
    const opened = this.opened.value;
    const isUpdate = opened && sources.every((source) => isSettings(source) || isAmong(source, opened));
    if (isUpdate) return this.add(sources);
    return this.replace({ current: sources, published: [] });
  }

  /** Opens exactly these. */
  async replace(files: Opened): Promise<void> {
    if (files.current.length > 0) await this.#run((signal) => this.#analyse(files, files.current, signal));
  }

  async add(sources: readonly FileSource[]): Promise<void> {
    const settings = settingsIn(sources);
    if (settings && sources.every(isSettings)) return this.owner.settings.load(settings.blob);

    await this.#change((known) => ({ ...known, current: merged(known.current, sources) }), sources);
  }

  async remove(source: FileSource): Promise<void> {
    await this.#change((known) => ({ ...known, current: known.current.filter((other) => other !== source) }));
  }

  async compareWith(published: readonly FileSource[]): Promise<void> {
    await this.#change((known) => ({ ...known, published }));
  }

  async verify(): Promise<void> {
    await this.#change((known) => ({ ...known, verify: true }));
  }

  /** Reads the same files again. It resolves to whether that succeeded. */
  reload(): Promise<boolean> {
    return this.#change((known) => known);
  }

  async download(src: string): Promise<void> {
    await this.#run(async (signal) => {
      const show = (fraction: number | null) => this.#show({ phase: "download", file: "", fraction }, signal);
      show(null);
      const current = await fetchSource(src, signal, show);
      return this.#analyse({ current, published: [] }, current, signal);
    });
  }

  /** Runs an action that reads the files. If they have been saved since, it reloads them first. */
  async withFiles<T>(action: () => Promise<T>): Promise<T | undefined> {
    const readable = await Promise.all((this.opened.value?.current ?? []).map(isReadable));
    const isReady = readable.every(Boolean) || (await this.reload());
    return isReady ? action() : undefined;
  }

  cancel(): void {
    this.#opening?.abort();
    this.stale.value?.answer(undefined);
    this.activity.value = null;
  }

  /** Ends the worker, and lets go of the files. */
  close(): void {
    this.cancel();
    this.client.close();
    this.opened.value = null;
  }

  /** Analyses the open files again after an edit of their list. `added` were chosen just now. */
  #change(edit: (known: Opened) => Opened, added: readonly FileSource[] = []): Promise<boolean> {
    const { current, published, ...rest } = edit(this.opened.value ?? { current: [], published: [] });
    return this.#run(async (signal) => {
      const files = {
        ...rest,
        current: await this.#fresh(current, added),
        published: await this.#fresh(published),
      };
      return this.#analyse(files, added, signal);
    });
  }

  /** One opening at a time: a later one cancels the one before. */
  async #run(task: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
    this.cancel();
    this.#opening = new AbortController();
    const { signal } = this.#opening;

    try {
      await task(signal);
      return true;
    } catch (error) {
      if (!signal.aborted) this.owner.failed(failureOf(error));
      return false;
    } finally {
      this.#show(null, signal);
    }
  }

  async #analyse(files: Opened, added: readonly FileSource[], signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const before = this.opened.value;
    const client = before ? new Client(this.start) : this.client;
    const opened = { ...files, current: files.current.filter((source) => !isSettings(source)) };
    const settings = await this.#openInWorker(client, opened, settingsIn(added), signal);

    if (before) this.client.close();
    this.client = client;
    const isOfSameFiles = before !== null && opened.current.some((source) => isAmong(source, before));
    await batch(() => {
      this.opened.value = opened;
      this.owner.settings.adopt(settings);
      return this.owner.replaced(isOfSameFiles);
    });
  }

  /** Gives the settings that were applied. A failure or a cancellation ends the worker. */
  async #openInWorker(
    client: Client,
    { current, published, verify = false }: Opened,
    newSettings: NamedBlob | undefined,
    signal: AbortSignal,
  ): Promise<SettingsFile> {
    const stop = () => client.close();
    signal.addEventListener("abort", stop);
    this.#show({ phase: "opening", file: current[0]?.name ?? "", fraction: null }, signal);

    try {
      const files = filesOf(current);
      if (files.length === 0) throw new PreflightError("usage", NOTHING_TO_OPEN);

      const settings = newSettings
        ? await readSettings(client, newSettings.blob)
        : this.owner.settings.file.value;
      const request = {
        files,
        baseline: filesOf(published),
        config: settings.text,
        stage: this.owner.settings.stageIn(settings),
        today: today(),
        verify,
      };
      const onProgress = (progress: Progress) => this.#show(progress, signal);
      await client.call("open", request, { onProgress });
      return settings;
    } catch (error) {
      // After a cancellation the client may already be at work on the next files.
      if (!signal.aborted) stop();
      throw error;
    } finally {
      signal.removeEventListener("abort", stop);
    }
  }

  /** The sources as they are on disk now. Those just `added` need no second reading. */
  async #fresh(sources: readonly FileSource[], added: readonly FileSource[] = []): Promise<FileSource[]> {
    const fresh: FileSource[] = [];
    for (const source of sources) fresh.push(added.includes(source) ? source : await this.#reread(source));
    return fresh;
  }

  async #reread(source: FileSource): Promise<FileSource> {
    const files = await source.reread?.().catch(() => undefined);
    const candidate = files ? { ...source, files } : source;
    return (await isReadable(candidate)) ? candidate : this.#askAgainFor(source);
  }

  /** Waits for the user to choose the source again. If they decline, the opening is cancelled. */
  async #askAgainFor(source: FileSource): Promise<FileSource> {
    const opening = this.#opening;
    const chosen = await new Promise<FileSource | undefined>((answer) => {
      this.stale.value = { source, answer };
    });
    this.stale.value = null;
    if (chosen) return chosen;

    opening?.abort();
    throw new PreflightError("closed", "Reading was cancelled.");
  }

  #show(activity: Activity | null, signal: AbortSignal): void {
    if (!signal.aborted) this.activity.value = activity;
  }
}

const NOTHING_TO_OPEN =
  "There is no Power BI file among these. Choose a .pbix or .pbit file, or the folder of a " + "project.";

/** Whether a source of that name is among the files to publish. */
function isAmong(source: FileSource, opened: Opened): boolean {
  return opened.current.some(({ name }) => name === source.name);
}

function filesOf(sources: readonly FileSource[]): NamedBlob[] {
  return sources.flatMap((source) => source.files);
}

export function failureOf(error: unknown): Failure {
  if (error instanceof PreflightError) return { code: error.code, message: error.message };

  const cause = error instanceof Error ? error.message : String(error);
  const remedy = "Check that it is still there, and open it again.";
  return { code: "io", message: `The file could not be read (${cause}). ${remedy}` };
}
