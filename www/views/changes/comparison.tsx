import { useMemo } from "preact/hooks";
import { Paged } from "../../components/paged";
import { capitalise } from "../../format";
import type { DetailEntry } from "../../generated/engine.js";

const ROWS_PER_PAGE = 60;
const LINES_AROUND_A_CHANGE = 3;

/** A property, or one line of code. `old` or `now` is absent where only the other version has the line. */
type Row = { property?: string; old?: string; now?: string; same?: boolean; code?: boolean };

/** The published version beside the new one. */
export function Comparison({ details }: { details: DetailEntry[] }) {
  const rows = useMemo(() => details.flatMap(rowsOf), [details]);
  return (
    <div class="stack">
      <Paged items={rows} size={ROWS_PER_PAGE} noun="lines">
        {(page) => (
          <table class="comparison">
            <thead>
              <tr>
                <th scope="col">Property</th>
                <th scope="col">Published</th>
                <th scope="col">Now</th>
              </tr>
            </thead>
            <tbody>
              {page.map(({ property, old, now, same, code }, index) => (
                <tr key={index} class={`${property ? "first" : ""} ${code ? "of-code" : ""}`}>
                  <td>{property && capitalise(property)}</td>
                  <td class={same || old === undefined ? undefined : "was"}>{old}</td>
                  <td class={same || now === undefined ? undefined : "now"}>{now}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Paged>
    </div>
  );
}

function rowsOf({ property, old, new: now, lines }: DetailEntry): Row[] {
  if (lines.length === 0) return [{ property, old: old || undefined, now: now || undefined }];
  const rows: Row[] = [];
  // The first row whose old line has no new one beside it yet.
  let waiting = 0;
  for (const { side, text } of lines) {
    if (side === "both") waiting = rows.push({ old: text, now: text, same: true });
    else if (side === "old") rows.push({ old: text });
    else {
      rows[waiting] = { ...rows[waiting], now: text };
      waiting += 1;
    }
  }
  return withoutLongRuns(rows).map((row, index) => ({
    ...row,
    code: true,
    property: index === 0 ? property : undefined,
  }));
}

/** Leaves out the equal lines that are far from any change. */
function withoutLongRuns(rows: Row[]): Row[] {
  const isNear = (index: number) =>
    rows
      .slice(Math.max(0, index - LINES_AROUND_A_CHANGE), index + LINES_AROUND_A_CHANGE + 1)
      .some(({ same }) => !same);
  return rows.flatMap((row, index) => {
    if (isNear(index)) return [row];
    return index === 0 || isNear(index - 1) ? [{ old: "⋯", now: "⋯", same: true }] : [];
  });
}
