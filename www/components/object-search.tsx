import { useEffect, useId, useRef, useState } from "preact/hooks";
import { capitalise, formatNumber, kindNoun } from "../format";
import type { ObjectRef } from "../generated/engine.js";
import { useSlice } from "../state/slice";
import { Icon, KindIcon } from "./icon";
import { placeOf } from "./object-link";
import { usePopover } from "./popover";
import { reveal } from "./reveal";

type Props = { label: string; placeholder: string; onPick: (object: ObjectRef) => void; shortcut?: string };

/** A box that finds any object by name. */
export function ObjectSearch({ label, placeholder, onPick, shortcut }: Props) {
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const [entered, setEntered] = useState(false);
  const { open, setOpen, anchor } = usePopover();
  const { data, loading } = useSlice("search", text.trim() || null);
  const hits = data?.hits ?? [];
  const id = useId();
  const activeOption = useRef<HTMLDivElement>(null);
  const expanded = open && hits.length > 0;

  const choose = (object: ObjectRef) => {
    onPick(object);
    setText("");
    setOpen(false);
  };
  useEffect(() => reveal(activeOption.current), [active]);
  // Enter means the hit for all that was typed, which may still be on its way.
  useEffect(() => {
    if (!entered || loading) return;
    setEntered(false);
    if (hits[active]) choose(hits[active]);
  }, [entered, loading]);

  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter") setEntered(true);
    if (!step || hits.length === 0) return;
    event.preventDefault();
    setOpen(true);
    setActive((active + step + hits.length) % hits.length);
  };

  return (
    <div class="search" {...anchor}>
      <Icon name="search" />
      <input
        class="input"
        role="combobox"
        aria-label={label}
        aria-expanded={expanded}
        aria-controls={expanded ? id : undefined}
        aria-activedescendant={expanded ? `${id}-${active}` : undefined}
        aria-autocomplete="list"
        autocomplete="off"
        spellcheck={false}
        placeholder={placeholder}
        value={text}
        onFocus={() => setOpen(true)}
        onKeyDown={onKeyDown}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setActive(0);
          setOpen(true);
        }}
      />
      {shortcut && !text && <kbd>{shortcut}</kbd>}
      {open && data && (
        <div class="popover">
          {expanded && (
            <div id={id} role="listbox" aria-label="Matches">
              {hits.map((hit, index) => (
                // biome-ignore lint/a11y/useKeyWithClickEvents: the box above handles the keys
                <div
                  key={hit.id}
                  id={`${id}-${index}`}
                  ref={index === active ? activeOption : null}
                  role="option"
                  tabIndex={-1}
                  aria-selected={index === active}
                  onClick={() => choose(hit)}
                >
                  <KindIcon kind={hit.kind} />
                  <bdi class="truncate">{hit.name}</bdi> <bdi class="truncate muted">{placeOf(hit)}</bdi>{" "}
                  <span class="count push">{capitalise(kindNoun(hit.kind))}</span>
                </div>
              ))}
            </div>
          )}
          <p class="search-note" role="status">
            {note(hits.length, data.total)}
          </p>
        </div>
      )}
    </div>
  );
}

function note(shown: number, total: number): string {
  if (total === 0) return "Nothing in the open files has that name.";
  if (shown < total)
    return `The best ${shown} of ${formatNumber(total)}. Add a table's name or a kind, such as "measure".`;
  return "↑ ↓ to move, Enter to open";
}
