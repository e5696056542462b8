import type { ComponentChildren } from "preact";

/** One entry of a diagram's key. `swatch` is a class of diagram.css. */
export function Key({ swatch, children }: { swatch: string; children: ComponentChildren }) {
  return (
    <span class="key">
      <span class={`swatch ${swatch}`} />
      {children}
    </span>
  );
}
