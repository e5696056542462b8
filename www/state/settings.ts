import { signal } from "@preact/signals";
import type { Client } from "../engine/client";
import type { Config, SettingsFile } from "../generated/engine.js";

const MAX_FILE_BYTES = 4 << 20;

export async function readSettings(client: Client, blob: Blob): Promise<SettingsFile> {
  const bytes = await blob.slice(0, MAX_FILE_BYTES).arrayBuffer();
  return client.call("readSettings", new Uint8Array(bytes));
}

/** What the settings need from the rest of the state. */
export type SettingsOwner = { client(): Client; applied(): Promise<void>; failed(error: unknown): void };

/**
 * The profile, suppressions and pairings. They outlive the files, and a change runs the checks
 * again without reading the files.
 */
export class Settings {
  readonly file = signal<SettingsFile>({ config: {}, text: "" });
  /** The pipeline stage that is rehearsed. */
  readonly stage = signal<string | null>(null);
  #queue = Promise.resolve();

  constructor(private readonly owner: SettingsOwner) {}

  get config(): Config {
    return this.file.value.config;
  }

  /** Replaces the members that `change` gives. */
  edit(change: (config: Config) => Config | Promise<Config>): Promise<void> {
    return this.#apply(async (client) => {
      const config = { ...this.config, ...(await change(this.config)) };
      return { config, text: await client.call("writeSettings", config) };
    });
  }

  load(blob: Blob): Promise<void> {
    return this.#apply((client) => readSettings(client, blob));
  }

  rehearse(stage: string | null): Promise<void> {
    return this.#apply(async (client) => {
      await client.call("setStage", stage);
      this.stage.value = stage;
      return this.file.value;
    });
  }

  /** The rehearsed stage, if `file` has it too. */
  stageIn({ config }: SettingsFile): string | undefined {
    return config.stage?.find(({ name }) => name === this.stage.value)?.name;
  }

  /** Takes note of the settings that the worker now has. */
  adopt(file: SettingsFile): void {
    this.stage.value = this.stageIn(file) ?? null;
    this.file.value = file;
  }

  /** Changes wait their turn, so that each builds on the one before. */
  #apply(next: (client: Client) => Promise<SettingsFile>): Promise<void> {
    const step = async () => {
      const client = this.owner.client();
      const file = await next(client);

      if (this.stage.value && !this.stageIn(file)) await client.call("setStage", null);
      await client.call("configure", file.text);

      this.adopt(file);
      await this.owner.applied();
    };
    this.#queue = this.#queue.then(step).catch((error) => this.owner.failed(error));
    return this.#queue;
  }
}
