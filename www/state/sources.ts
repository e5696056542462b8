/** What the user hands over, grouped as they see it: each file or folder is one source. */
import type { NamedBlob } from "../engine/protocol";

export type FileSource = {
  name: string;
  isFolder: boolean;
  files: NamedBlob[];
  /** Reads it from disk again, where the browser allows that without asking. */
  reread?: () => Promise<NamedBlob[]>;
};

const SKIPPED_FOLDERS = new Set([".git", "node_modules"]);

/** Groups files by the first part of their paths. */
export function sourcesOf(files: Iterable<File | NamedBlob>): FileSource[] {
  const sources = new Map<string, FileSource>();
  for (const file of files) {
    const named =
      file instanceof Blob ? { path: file.webkitRelativePath || file.name || "file", blob: file } : file;
    const [name = "", ...rest] = named.path.split("/");
    const source = sources.get(name) ?? { name, isFolder: rest.length > 0, files: [] };
    source.files.push(named);
    sources.set(name, source);
  }
  return [...sources.values()];
}

/** Call it inside the drop event: the browser empties `transfer` afterwards. */
export function droppedSources(transfer: DataTransfer): Promise<FileSource[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  const plain = sourcesOf(transfer.files);
  if (entries.length === 0) return Promise.resolve(plain);
  const read = async (entry: FileSystemEntry): Promise<FileSource> => {
    const reread = () => filesBelow(entry);
    const known = entry.isFile && plain.find(({ name }) => name === entry.name);
    return {
      name: entry.name,
      isFolder: entry.isDirectory,
      files: known ? known.files : await reread(),
      reread,
    };
  };
  return Promise.all(entries.map(read));
}

async function filesBelow(entry: FileSystemEntry): Promise<NamedBlob[]> {
  if (entry.isFile) {
    const blob = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ path: entry.fullPath.replace(/^\//, ""), blob }];
  }
  if (SKIPPED_FOLDERS.has(entry.name)) return [];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const children: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return (await Promise.all(children.map(filesBelow))).flat();
    children.push(...batch);
  }
}

/** Saving a file on disk makes the browser's `File` unreadable for good. */
export async function isReadable({ files }: FileSource): Promise<boolean> {
  try {
    await new Blob(files.map(({ blob }) => blob.slice(0, 1))).arrayBuffer();
    return true;
  } catch {
    return false;
  }
}

/** `known` with each of `added` in the place of its namesake, or at the end. */
export function merged(known: readonly FileSource[], added: readonly FileSource[]): FileSource[] {
  return [...new Map([...known, ...added].map((source) => [source.name, source])).values()];
}

export const isSettings = ({ name, isFolder }: FileSource): boolean => !isFolder && /\.toml$/i.test(name);

/** A `.toml` given beside the files, else the `preflight.toml` nearest to the top of a folder. */
export function settingsIn(sources: readonly FileSource[]): NamedBlob | undefined {
  const inFolders = sources
    .flatMap(({ files }) => files)
    .filter(({ path }) => path.endsWith("/preflight.toml"));
  const depth = ({ path }: NamedBlob) => path.split("/").length;
  return sources.find(isSettings)?.files[0] ?? inFolders.sort((a, b) => depth(a) - depth(b))[0];
}
