import type { ComponentChildren } from "preact";

type Props = { title: ComponentChildren; detail?: ComponentChildren; children?: ComponentChildren };

/** The top of every view: its answer as the heading, one line of detail, and its actions as children. */
export function ViewHeader({ title, detail, children }: Props) {
  return (
    <div class="view-header">
      <div class="view-title">
        <h1>{title}</h1>
        {detail && <p class="muted">{detail}</p>}
      </div>
      {children && <div class="row">{children}</div>}
    </div>
  );
}
