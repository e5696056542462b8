import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "./icon";
import { reveal } from "./reveal";

type Props = {
  summary: ComponentChildren;
  open?: boolean;
  /** For a list that decides for itself which of its folds are open. */
  onToggle?: (open: boolean) => void;
  class?: string;
  children: ComponentChildren;
};

/** A heading that shows and hides its content. What is hidden is not drawn. */
export function Fold({ summary, open = false, onToggle, class: extra = "", children }: Props) {
  const [own, setOwn] = useState(open);
  const shown = onToggle ? open : own;
  const heading = useRef<HTMLButtonElement>(null);
  // Opening one may close another above it, which would carry this one out of sight.
  useLayoutEffect(() => {
    if (shown && heading.current?.matches(":focus")) reveal(heading.current);
  }, [shown]);
  return (
    <div class={`fold ${extra}`}>
      <button
        ref={heading}
        type="button"
        class="fold-summary"
        aria-expanded={shown}
        onClick={() => (onToggle ?? setOwn)(!shown)}
      >
        {summary}
        <Icon name={shown ? "up" : "down"} class="fold-arrow" />
      </button>
      {shown && <div class="fold-body">{children}</div>}
    </div>
  );
}
