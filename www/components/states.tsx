import type { ComponentChildren } from "preact";
import type { Slice } from "../state/slice";
import { type Tone, toneIcon } from "./badge";
import { Icon, type IconName } from "./icon";

type EmptyProps = {
  icon: IconName;
  title: string;
  tone?: Tone;
  actions?: ComponentChildren;
  children?: ComponentChildren;
};

/** Says why there is nothing to show, and what to do about it. */
export function Empty({ icon, title, tone = "neutral", actions, children }: EmptyProps) {
  return (
    <div class={`state tone-${tone}`}>
      <span class="emblem">
        <Icon name={icon} size={22} />
      </span>
      <h2>{title}</h2>
      {children && <p class="muted">{children}</p>}
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}

export function Loading({ label = "Loading" }: { label?: string }) {
  return (
    <div class="state loading" role="status">
      <span class="spinner" />
      <p class="muted">{label}…</p>
    </div>
  );
}

export function Failure({ message }: { message: string }) {
  return (
    <div role="alert">
      <Empty icon="error" tone="error" title="This cannot be shown">
        {message}
      </Empty>
    </div>
  );
}

/** Draws a slice once it has arrived, and its loading or error state until then. */
export function Loaded<T>({
  slice,
  children,
}: {
  slice: Slice<T>;
  children: (data: T) => ComponentChildren;
}) {
  if (slice.error !== undefined) return <Failure message={slice.error} />;
  return slice.data === undefined ? <Loading /> : children(slice.data);
}

/** A short remark in the flow of a view, such as the scope of a result. */
export function Notice({ tone = "neutral", children }: { tone?: Tone; children: ComponentChildren }) {
  return (
    <div class={`notice tone-${tone}`}>
      <Icon name={toneIcon(tone)} />
      <div class="grow">{children}</div>
    </div>
  );
}
