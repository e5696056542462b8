import { capitalise, kindNoun } from "../format";
import type { ObjectRef } from "../generated/engine.js";
import { useStore } from "../state/context";
import { KindIcon } from "./icon";

type Props = {
  object: ObjectRef;
  /** Draws a border around it, for a row of several. */
  chip?: boolean;
  /** Leaves out the table or page, where that is plain already. */
  bare?: boolean;
  /** Replaces the usual action, which is to select the object. */
  onClick?: () => void;
};

/** An object's icon and name, the same way everywhere. */
export function ObjectLink({ object, chip, bare, onClick }: Props) {
  const store = useStore();
  const { id, kind, name, context } = object;
  return (
    <button
      type="button"
      class={`object-link ${chip ? "chip" : ""}`}
      title={`${capitalise(kindNoun(kind))}: ${name}${context ? ` (${context})` : ""}`}
      aria-current={store.selected.value === id}
      onClick={onClick ?? (() => store.select(id))}
    >
      <KindIcon kind={kind} />
      <bdi class="truncate">{name}</bdi> {context && !bare && <bdi class="truncate muted">{context}</bdi>}
    </button>
  );
}
