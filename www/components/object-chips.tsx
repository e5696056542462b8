import { useState } from "preact/hooks";
import { formatNumber } from "../format";
import type { ObjectRef } from "../generated/engine.js";
import { ObjectLink } from "./object-link";
import { Paged } from "./paged";

const PAGE = 20;

/** A row of objects: the first few, and the rest on request. */
export function ObjectChips({ objects, first = 4 }: { objects: readonly ObjectRef[]; first?: number }) {
  const [all, setAll] = useState(false);
  const withFile = new Set(objects.flatMap(({ file }) => file ?? [])).size > 1;
  const chips = (shown: readonly ObjectRef[]) =>
    shown.map((object) => <ObjectLink key={object.id} object={object} chip withFile={withFile} />);
  if (objects.length === 0) return null;
  return (
    <div class="row chips">
      {all || objects.length <= first + 1 ? (
        <Paged items={objects} size={PAGE} noun="objects">
          {chips}
        </Paged>
      ) : (
        <>
          {chips(objects.slice(0, first))}
          <button type="button" class="text-button" onClick={() => setAll(true)}>
            +{formatNumber(objects.length - first)} more
          </button>
        </>
      )}
    </div>
  );
}
