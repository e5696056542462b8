import { batch, signal } from "@preact/signals";
import type { Client } from "../engine/client";
import type { ObjectId, ObjectRef } from "../generated/engine.js";
import type { ViewName } from "./view-names";

/** An object that the user imagines deleted or renamed, to see the damage. */
export type Mark = { object: ObjectRef; change: "deleted" | "renamed" };

/** The state of one element. Nothing is shared between elements. */
export class Store {
  readonly view = signal<ViewName>("verdict");
  /** The selected object. Every view may follow it. */
  readonly selected = signal<ObjectId | null>(null);
  /** Whether the inspector shows the selected object. Closing it keeps the selection. */
  readonly inspecting = signal(false);
  readonly marks = signal<readonly Mark[]>([]);
  /** Counts the changes of the analysis, so that slices are fetched again. */
  readonly revision = signal(0);

  constructor(readonly client: Client) {}

  /** Selects an object and opens the inspector on it, or clears the selection. */
  select(id: ObjectId | null): void {
    batch(() => {
      this.selected.value = id;
      this.inspecting.value = id !== null;
    });
  }

  /** Goes to a view, and selects an object there if one is given. */
  show(view: ViewName, id?: ObjectId): void {
    batch(() => {
      this.view.value = view;
      if (id !== undefined) this.selected.value = id;
    });
  }

  /** Marks an object, or with `null` takes its mark away. */
  mark(object: ObjectRef, change: Mark["change"] | null): void {
    const marks = this.marks.value;
    const at = marks.findIndex((mark) => mark.object.id === object.id);
    const replacement = change ? [{ object, change }] : [];
    this.marks.value = at < 0 ? [...marks, ...replacement] : marks.toSpliced(at, 1, ...replacement);
  }

  /** Call it after anything that changes the analysis in the worker. */
  changed(): void {
    this.revision.value += 1;
  }
}
