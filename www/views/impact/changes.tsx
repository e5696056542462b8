import { Button } from "../../components/button";
import { ObjectLink } from "../../components/object-link";
import { Paged } from "../../components/paged";
import { Segmented } from "../../components/segmented";
import type { ImaginedChange, ObjectId, ObjectRef } from "../../generated/engine.js";
import type { Mark } from "../../state/store";

const CHANGES = [
  { value: "deleted", label: "Deleted" },
  { value: "renamed", label: "Renamed" },
] as const;

export const changesOf = (marks: readonly Mark[]): ImaginedChange[] =>
  marks.map(({ object, change }) => ({ id: object.id, action: change === "deleted" ? "delete" : "rename" }));

type Props = {
  marks: readonly Mark[];
  onMark: (object: ObjectRef, change: Mark["change"] | null) => void;
  onInspect: (id: ObjectId) => void;
};

export function ChangeList({ marks, onMark, onInspect }: Props) {
  if (marks.length === 0) return null;
  return (
    <Paged items={marks} size={8} noun="changes">
      {(shown) => (
        <ul>
          {shown.map(({ object, change }) => (
            <li key={object.id} class="imagined">
              <span class="grow">
                <ObjectLink object={object} onClick={() => onInspect(object.id)} />
              </span>
              <Segmented
                label={`Change to ${object.name}`}
                options={CHANGES}
                value={change}
                onChange={(next) => onMark(object, next)}
              />
              <Button
                variant="quiet"
                icon="close"
                label={`Leave ${object.name} as it is`}
                onClick={() => onMark(object, null)}
              />
            </li>
          ))}
        </ul>
      )}
    </Paged>
  );
}
