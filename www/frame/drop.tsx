import { useState } from "preact/hooks";
import { Icon, type IconName } from "../components/icon";
import { droppedSources } from "../state/dropped";
import type { Store } from "../state/store";

type Action = "open" | "add" | "compareWith";

const TARGETS: { action: Action; icon: IconName; title: string; detail: string }[] = [
  {
    action: "open",
    icon: "upload",
    title: "Check this file",
    detail: "A new copy of an open file is checked again.",
  },
  { action: "add", icon: "add", title: "Add to the open files", detail: "Thin reports, or their model." },
  {
    action: "compareWith",
    icon: "changes",
    title: "Use as the published version",
    detail: "See what republishing changes.",
  },
];

/** Takes files dropped anywhere on the frame. The target under the pointer says what is done with them. */
export function useDragging(store: Store) {
  const [dragging, setDragging] = useState(false);
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
  const handlers = {
    onDragOver(event: DragEvent) {
      if (!hasFiles(event)) return;
      event.preventDefault();
      setDragging(true);
    },
    onDragLeave(event: DragEvent) {
      if (!(event.currentTarget as Node).contains(event.relatedTarget as Node | null)) setDragging(false);
    },
    onDrop(event: DragEvent) {
      if (!event.dataTransfer || !hasFiles(event)) return;
      event.preventDefault();
      setDragging(false);
      const action = (event.target as Element).closest<HTMLElement>("[data-drop]")?.dataset.drop ?? "open";
      droppedSources(event.dataTransfer).then(
        (sources) => store.files[action as Action](sources),
        (error) => store.fail(error),
      );
    },
  };
  return { dragging, handlers };
}

export function DropTargets() {
  const [over, setOver] = useState<Action>("open");
  return (
    <div class="veil drop-targets">
      {TARGETS.map(({ action, icon, title, detail }) => (
        // biome-ignore lint/a11y/noStaticElementInteractions: the Files panel offers the same by keyboard
        <div
          key={action}
          class={`drop-zone ${over === action ? "over" : ""}`}
          data-drop={action}
          onDragEnter={() => setOver(action)}
        >
          <span class="emblem">
            <Icon name={icon} size={22} />
          </span>
          <h2>{title}</h2>
          <p class="muted">{detail}</p>
        </div>
      ))}
    </div>
  );
}
