import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../components/button";
import { useStore } from "../state/context";

type Props = {
  label: string;
  head: ComponentChildren;
  foot?: ComponentChildren;
  /** What it shows. When that changes, it scrolls back to the top. */
  subject?: string;
  /** Takes the focus on opening. The inspector does not, so that one can go on through a list. */
  focus?: boolean;
  children: ComponentChildren;
};

export function Panel({ label, head, foot, subject, focus, children }: Props) {
  const { panel } = useStore();
  const [wide, setWide] = useState(false);
  const aside = useRef<HTMLElement>(null);
  const body = useRef<HTMLDivElement>(null);
  const opener = useRef<Element | null>(null);
  useLayoutEffect(() => {
    opener.current = (aside.current?.getRootNode() as ShadowRoot | undefined)?.activeElement ?? null;
    if (focus) aside.current?.focus({ preventScroll: true });
  }, []);
  useLayoutEffect(() => body.current?.scrollTo(0, 0), [subject]);

  const close = () => {
    panel.value = null;
    if (opener.current instanceof HTMLElement) opener.current.focus({ preventScroll: true });
  };
  // Escape closes it from anywhere in the view too, since the focus may have stayed there.
  useEffect(() => {
    const workbench = aside.current?.parentElement;
    const onKeyDown = (event: KeyboardEvent) => event.key === "Escape" && !event.defaultPrevented && close();
    workbench?.addEventListener("keydown", onKeyDown);
    return () => workbench?.removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <aside ref={aside} class={`panel ${wide ? "wide" : ""}`} aria-label={label} tabIndex={-1}>
      <div class="panel-head">
        <div class="grow">{head}</div>
        <Button
          icon="fit"
          variant="quiet"
          label="Larger panel"
          pressed={wide}
          onClick={() => setWide(!wide)}
        />
        <Button icon="close" variant="quiet" label="Close panel" onClick={close} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
      <div ref={body} class="panel-body divided" tabIndex={0}>
        {children}
      </div>
      {foot && <div class="panel-foot row">{foot}</div>}
    </aside>
  );
}

export function Section({
  title,
  total,
  children,
}: {
  title: string;
  total?: string;
  children: ComponentChildren;
}) {
  return (
    <section class="stack padded">
      <h3 class="panel-title">
        {title} {total && <span class="count">{total}</span>}
      </h3>
      {children}
    </section>
  );
}
