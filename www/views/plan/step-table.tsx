import { Fragment } from "preact";
import { ObjectLink } from "../../components/object-link";
import { Paged } from "../../components/paged";
import type { ObjectId, ObjectRef, PlanRow, PlanTable } from "../../generated/engine.js";

export type Objects = ReadonlyMap<ObjectId, ObjectRef>;

/** Cells hold sentences, and more columns than this would be too narrow to read. */
const MOST_COLUMNS = 4;

type RowsProps = { title: string; columns: string[]; rows: readonly PlanRow[]; objects: Objects };

export function StepTable({
  table: { title, columns, rows },
  objects,
}: {
  table: PlanTable;
  objects: Objects;
}) {
  const Rows = columns.length > MOST_COLUMNS ? Records : Grid;
  return (
    <div class="stack">
      <p class="eyebrow">{title}</p>
      <Paged items={rows} size={10} noun={`rows of ${title}`}>
        {(page) => <Rows title={title} columns={columns} rows={page} objects={objects} />}
      </Paged>
    </div>
  );
}

function Subject({
  row: {
    object: id,
    cells: [name = ""],
  },
  objects,
}: {
  row: PlanRow;
  objects: Objects;
}) {
  const object = id && objects.get(id);
  return object ? <ObjectLink object={{ ...object, name }} bare /> : name;
}

function Grid({ title, columns, rows, objects }: RowsProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <section class="card table-frame" aria-label={title} tabIndex={0}>
      <table class="table wrapping">
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={at}>
              {row.cells.map((text, index) => (
                <td key={index}>{index === 0 ? <Subject row={row} objects={objects} /> : text}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Records({ title, columns, rows, objects }: RowsProps) {
  return (
    <ul class="card divided lines" aria-label={title}>
      {rows.map((row, at) => (
        <li key={at} class="stack">
          <strong>
            <Subject row={row} objects={objects} />
          </strong>
          <dl class="facts">
            {row.cells.map(
              (text, index) =>
                index > 0 &&
                text && (
                  <Fragment key={index}>
                    <dt>{columns[index]}</dt>
                    <dd>{text}</dd>
                  </Fragment>
                ),
            )}
          </dl>
        </li>
      ))}
    </ul>
  );
}
