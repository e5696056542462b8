import { useEffect, useRef, useState } from "preact/hooks";

/** The state of a popover that closes on Escape, and on a click or a move of the focus out of its anchor. */
export function usePopover() {
  const [open, setOpen] = useState(false);
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!open) return;
    const closeIfOutside = (event: Event) => {
      if (ref.current && !event.composedPath().includes(ref.current)) setOpen(false);
    };
    const root = ref.current?.getRootNode();
    const listening = new AbortController();
    document.addEventListener("pointerdown", closeIfOutside, { signal: listening.signal });
    root?.addEventListener("focusin", closeIfOutside, { signal: listening.signal });
    return () => listening.abort();
  }, [open]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || !open) return;
    event.stopPropagation();
    ref.current?.querySelector<HTMLElement>("button, input")?.focus();
    setOpen(false);
  };
  return { open, setOpen, anchor: { ref, onKeyDown } };
}
