/** The usual kinds of column in a table of objects. */

import { formatNumber } from "../format";
import type { ObjectRef } from "../generated/engine.js";
import { ObjectLink } from "./object-link";
import type { Column } from "./table";

type Maybe<T> = T | null | undefined;

export function objectColumn<T>(
  title: string,
  of: (row: T) => Maybe<ObjectRef>,
  { bare = false } = {},
): Column<T> {
  const cell = (row: T) => {
    const object = of(row);
    return object && <ObjectLink object={object} bare={bare} />;
  };
  return { title, cell, sort: (row) => of(row)?.name };
}

export function textColumn<T>(title: string, of: (row: T) => Maybe<string>, width?: number): Column<T> {
  return {
    title,
    width,
    cell: (row) => <bdi title={of(row) ?? undefined}>{of(row)}</bdi>,
    sort: (row) => of(row) || null,
  };
}

/** A column for the file of each row's object. With one model open there is none. */
export function fileColumn<T>(rows: readonly T[], of: (row: T) => ObjectRef): Column<T>[] {
  return rows.some((row) => of(row).file) ? [textColumn("File", (row) => of(row).file)] : [];
}

export function numberColumn<T>(
  title: string,
  of: (row: T) => Maybe<number>,
  format = formatNumber,
): Column<T> {
  const cell = (row: T) => {
    const value = of(row);
    return value == null ? "" : format(value);
  };
  return { title, width: 104, numeric: true, cell, sort: of };
}
