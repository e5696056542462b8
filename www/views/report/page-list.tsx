import { useLayoutEffect, useRef } from "preact/hooks";
import { Badge } from "../../components/badge";
import { Icon, KindIcon } from "../../components/icon";
import { clamp } from "../../diagram/geometry";
import { count } from "../../format";
import type { ObjectId, PageTab } from "../../generated/engine.js";

/** How many pages are listed on each side of the current one. Picking the last brings on the next. */
const REACH = 30;

type Props = { pages: readonly PageTab[]; current: ObjectId; onPick: (id: ObjectId) => void };

export function PageList({ pages, current, onPick }: Props) {
  const list = useRef<HTMLElement>(null);
  const at = pages.findIndex(({ object }) => object.id === current);
  const first = Math.max(0, Math.min(at - REACH, pages.length - 2 * REACH));
  const shown = pages.slice(first, first + 2 * REACH);
  const later = pages.length - first - shown.length;
  useLayoutEffect(() => {
    // Only the list scrolls: `scrollIntoView` would move a host's page too.
    const tab = list.current?.querySelector<HTMLElement>("[aria-current]");
    if (!list.current || !tab) return;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = list.current;
    list.current.scrollTo(
      clamp(scrollLeft, tab.offsetLeft + tab.offsetWidth - clientWidth, tab.offsetLeft),
      clamp(scrollTop, tab.offsetTop + tab.offsetHeight - clientHeight, tab.offsetTop),
    );
  }, [current]);
  const jump = (to: number, label: string) => (
    <button type="button" class="muted" onClick={() => onPick(pages[to]?.object.id ?? current)}>
      {label}
    </button>
  );
  return (
    <nav class="page-list" aria-label="Pages" ref={list}>
      {first > 0 && jump(first - 1, count(first, "earlier page"))}
      {shown.map(({ object, hidden, broken, affected }) => (
        <button
          key={object.id}
          type="button"
          title={object.name}
          aria-current={object.id === current || undefined}
          onClick={() => onPick(object.id)}
        >
          {hidden ? <Icon name="hidden" class="muted" /> : <KindIcon kind="page" />}
          <bdi class="truncate">{object.name}</bdi>
          {hidden && <span class="visually-hidden">, hidden</span>}
          {affected > 0 && (
            <Badge tone="info" icon="target">
              {affected}
              <span class="visually-hidden"> affected</span>
            </Badge>
          )}
          {broken > 0 && (
            <Badge tone="error" icon="error">
              {broken}
              <span class="visually-hidden"> broken</span>
            </Badge>
          )}
        </button>
      ))}
      {later > 0 && jump(first + shown.length, count(later, "later page"))}
    </nav>
  );
}
