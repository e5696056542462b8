import { Icon, KindIcon } from "../../components/icon";
import { usePopover } from "../../components/popover";
import { capitalise, formatNumber, kindNoun, plural } from "../../format";
import type { Kind, KindCount } from "../../generated/engine.js";

type Props = { kinds: readonly KindCount[]; hidden: readonly Kind[]; onChange: (hidden: Kind[]) => void };

/** Chooses the kinds of object to leave out. Lines pass straight through those. */
export function KindFilter({ kinds, hidden, onChange }: Props) {
  const { open, setOpen, anchor } = usePopover();
  const hiddenHere = kinds.filter(({ kind }) => hidden.includes(kind)).length;
  const toggle = (kind: Kind) =>
    onChange(hidden.includes(kind) ? hidden.filter((other) => other !== kind) : [...hidden, kind]);
  if (kinds.length === 0) return null;
  return (
    <div class="kind-filter" {...anchor}>
      <button
        type="button"
        class={`button ${hiddenHere > 0 ? "filtering" : ""}`}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <Icon name="filter" />
        {hiddenHere > 0 ? `Kinds: ${hiddenHere} hidden` : "Kinds"}
      </button>
      {open && (
        <fieldset class="popover" aria-label="Kinds to show">
          {kinds.map(({ kind, count }) => (
            <label key={kind}>
              <input type="checkbox" checked={!hidden.includes(kind)} onChange={() => toggle(kind)} />
              <KindIcon kind={kind} />
              {capitalise(plural(kindNoun(kind)))} <span class="count push">{formatNumber(count)}</span>
            </label>
          ))}
        </fieldset>
      )}
    </div>
  );
}
