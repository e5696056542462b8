/** Reads what was dropped, in a way that can be repeated after the files have been saved again. */
import type { NamedBlob } from "../engine/protocol";
import { type FileSource, SKIPPED_FOLDERS, sourcesOf } from "./sources";

/** A file or a folder, through either of the browser's two interfaces. */
type Item = { name: string } & ({ file(): Promise<File> } | { children(): Promise<Item[]> });

type Handle = FileSystemFileHandle | FileSystemDirectoryHandle;

/** Call it inside the drop event: the browser empties `transfer` afterwards. */
export async function droppedSources(transfer: DataTransfer): Promise<FileSource[]> {
  const plain = sourcesOf(transfer.files);
  const items = (await Promise.all([...transfer.items].map(itemOf))).filter((item) => item !== null);
  const read = async (item: Item): Promise<FileSource> => {
    const reread = () => filesIn(item, item.name);
    const isFolder = "children" in item;
    const known = isFolder ? undefined : plain.find(({ name }) => name === item.name);
    return { name: item.name, isFolder, files: known?.files ?? (await reread()), reread };
  };
  return items.length > 0 ? Promise.all(items.map(read)) : plain;
}

async function itemOf(
  dropped: DataTransferItem & { getAsFileSystemHandle?(): Promise<Handle | null> },
): Promise<Item | null> {
  const entry = dropped.webkitGetAsEntry();
  // Chromium cannot read an entry in a page that was itself opened from disk.
  const handle =
    entry && location.protocol === "file:" && (await dropped.getAsFileSystemHandle?.().catch(() => null));
  return handle ? ofHandle(handle) : entry && ofEntry(entry);
}

function ofHandle(handle: Handle): Item {
  if (handle.kind === "file") return { name: handle.name, file: () => handle.getFile() };
  const children = async () => {
    const items: Item[] = [];
    for await (const child of (handle as unknown as { values(): AsyncIterable<Handle> }).values())
      items.push(ofHandle(child));
    return items;
  };
  return { name: handle.name, children };
}

function ofEntry(entry: FileSystemEntry): Item {
  const { name } = entry;
  if (entry.isFile)
    return {
      name,
      file: () => new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
    };
  const children = async () => {
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const items: Item[] = [];
    for (;;) {
      const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
        reader.readEntries(resolve, reject),
      );
      if (batch.length === 0) return items;
      items.push(...batch.map(ofEntry));
    }
  };
  return { name, children };
}

async function filesIn(item: Item, path: string): Promise<NamedBlob[]> {
  if ("file" in item) return [{ path, blob: await item.file() }];
  const children = (await item.children()).filter(({ name }) => !SKIPPED_FOLDERS.has(name));
  return (await Promise.all(children.map((child) => filesIn(child, `${path}/${child.name}`)))).flat();
}
