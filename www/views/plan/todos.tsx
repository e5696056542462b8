import { Badge } from "../../components/badge";
import { DocLink } from "../../components/doc-link";
import { ObjectChips } from "../../components/object-chips";
import type { PlanTodo } from "../../generated/engine.js";
import { useStore } from "../../state/context";
import type { Objects } from "./step-table";

export function Todos({ todos, objects }: { todos: PlanTodo[]; objects: Objects }) {
  const { done } = useStore();
  const ticked = todos.filter(({ id }) => done.value.has(id)).length;
  const toggle = (id: string) => {
    const next = new Set(done.value);
    if (!next.delete(id)) next.add(id);
    done.value = next;
  };
  return (
    <section class="card todos" aria-label="After you publish">
      <div class="stack padded">
        <div class="row">
          <h2>After you publish</h2>
          <span class="count push" aria-live="polite">
            {ticked} of {todos.length} done
          </span>
        </div>
        <div class="meter">
          <span style={{ width: `${(100 * ticked) / Math.max(todos.length, 1)}%` }} />
        </div>
      </div>
      <ul class="divided">
        {todos.map(({ id, title, detail, urgent, sources: [source], objects: ids }) => (
          <li key={id} class="todo">
            <label>
              <input type="checkbox" checked={done.value.has(id)} onChange={() => toggle(id)} />
              <span>
                <strong>{title}</strong> {urgent && <Badge tone="warning">Do first</Badge>}
              </span>
            </label>
            {!done.value.has(id) && (
              <div class="stack todo-detail">
                <p class="muted">
                  {detail} {source && <DocLink url={source.url}>{source.title}</DocLink>}
                </p>
                <ObjectChips objects={ids.flatMap((object) => objects.get(object) ?? [])} first={2} />
              </div>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
