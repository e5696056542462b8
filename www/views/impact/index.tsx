import { useEffect } from "preact/hooks";
import { Button } from "../../components/button";
import { ObjectLink } from "../../components/object-link";
import { ObjectSearch } from "../../components/object-search";
import { Empty, Loaded, Notice } from "../../components/states";
import { ViewHeader } from "../../components/view-header";
import { count } from "../../format";
import type { Damage, ObjectId } from "../../generated/engine.js";
import { useStore } from "../../state/context";
import { useSlice } from "../../state/slice";
import type { Mark } from "../../state/store";
import { AffectedObjects } from "./affected";
import { ChangeList, changesOf } from "./changes";
import { AffectedPages } from "./pages";

const GAPS_SHOWN = 3;

export function ImpactView() {
  const store = useStore();
  const [marks, selected] = [store.marks.value, store.selected.value];
  const changes =
    marks.length > 0 || !selected ? changesOf(marks) : [{ id: selected, action: "delete" as const }];
  const slice = useSlice("damage", { changes });
  // Reading the files again may take a marked object away.
  useEffect(() => {
    const kept = marks.filter(({ object }) => slice.data?.subjects.some(({ id }) => id === object.id));
    if (slice.data && !slice.loading && kept.length < marks.length) store.marks.value = kept;
  }, [slice.data]);
  return (
    <div class="view impact">
      {!slice.data && <ViewHeader title="Impact" />}
      <Loaded slice={slice}>{(damage) => <Outcome damage={damage} />}</Loaded>
    </div>
  );
}

function Outcome({ damage }: { damage: Damage }) {
  const store = useStore();
  const { subjects, summary, rows, pages, suggestions } = damage;
  const changeOf = (id: ObjectId) =>
    store.marks.value.find(({ object }) => object.id === id)?.change ?? "deleted";
  const marks: Mark[] = subjects.map((object) => ({ object, change: changeOf(object.id) }));
  // A selection stands in for a mark. It becomes one before anything else is selected or marked.
  const pin = () => {
    if (store.marks.value.length === 0) store.marks.value = marks;
  };
  const inspect = (id: ObjectId) => {
    pin();
    store.select(id);
  };
  const mark: typeof store.mark = (object, change) => {
    pin();
    store.mark(object, change);
    if (store.marks.value.length === 0) store.select(null);
  };
  const clear = () => {
    store.marks.value = [];
    store.select(null);
  };

  return (
    <>
      {marks.length > 0 ? (
        <ViewHeader
          title={
            <span class="clamped" title={summary}>
              {summary}
            </span>
          }
        />
      ) : (
        <ViewHeader
          title="What if you change it?"
          detail="Mark objects as deleted or renamed, and see all that breaks. Your files are never changed."
        />
      )}
      <section class="card changes" aria-label="Imagined changes">
        <ChangeList marks={marks} onMark={mark} onInspect={inspect} />
        <div class="row">
          <ObjectSearch
            placeholder="Add a column, measure, table or source…"
            label={marks.length > 0 ? "Add another object" : "Add an object"}
            onPick={(object) => mark(object, "deleted")}
          />
          {marks.length > 1 && (
            <Button variant="quiet" onClick={clear}>
              Clear all
            </Button>
          )}
        </div>
      </section>
      {suggestions.length > 0 && (
        <section class="stack">
          <h2 class="eyebrow">Or start with a field that much depends on</h2>
          <div class="row">
            {suggestions.map((object) => (
              <ObjectLink key={object.id} object={object} chip onClick={() => mark(object, "deleted")} />
            ))}
          </div>
        </section>
      )}
      {marks.length > 0 && (
        <>
          <Gaps gaps={damage.gaps} />
          {pages.length > 0 && <AffectedPages damage={damage} onInspect={inspect} onLeave={pin} />}
          {rows.length > 0 ? (
            <AffectedObjects damage={damage} onInspect={inspect} />
          ) : (
            <div class="card">
              <Empty
                icon="ok"
                tone={damage.gaps.length > 0 ? "neutral" : "ok"}
                title="Nothing that was read is affected"
              />
            </div>
          )}
          <Scope notes={damage.notes} />
        </>
      )}
    </>
  );
}

function Gaps({ gaps }: { gaps: readonly string[] }) {
  if (gaps.length === 0) return null;
  return (
    <Notice tone="warning">
      <strong>{count(gaps.length, "part")} could not be read, so more may be affected.</strong>
      <ul>
        {gaps.slice(0, GAPS_SHOWN).map((gap) => (
          <li key={gap}>{gap}</li>
        ))}
        {gaps.length > GAPS_SHOWN && <li>The Verdict view lists the rest.</li>}
      </ul>
    </Notice>
  );
}

function Scope({ notes }: { notes: readonly string[] }) {
  const said =
    notes.length > 0
      ? notes
      : ["Only the open files were searched. Other reports and workbooks may be affected too."];
  return (
    <Notice>
      {said.map((note) => (
        <p key={note}>{note}</p>
      ))}
    </Notice>
  );
}
