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
  /** Adds the file, for a list of objects from several. */
  withFile?: boolean;
  /** Replaces the usual action, which is to select the object. */
  onClick?: () => void;
};

/** Where an object is: its table or page, and its file if several models are open. */
export function placeOf({ context, file }: Pick<ObjectRef, "context" | "file">): string {
  return [context, file].filter(Boolean).join(" · ");
}

/** An object's icon and name, the same way everywhere. */
export function ObjectLink({ object, chip, bare, withFile, onClick }: Props) {
  const store = useStore();
  const { id, kind, name, context, file } = object;
  const whole = placeOf(object);
  const place = placeOf({ context: bare ? null : context, file: withFile ? file : null });
  return (
    <button
      type="button"
      class={`object-link ${chip ? "chip" : ""}`}
      title={`${capitalise(kindNoun(kind))}: ${name}${whole ? ` (${whole})` : ""}`}
      aria-current={store.selected.value === id}
      onClick={onClick ?? (() => store.select(id))}
    >
      <KindIcon kind={kind} />
      <bdi class="truncate">{name}</bdi> {place && <bdi class="truncate muted">{place}</bdi>}
    </button>
  );
}
