import { useMemo, useState } from "preact/hooks";
import { Badge } from "../../components/badge";
import { ObjectLink } from "../../components/object-link";
import { Segmented } from "../../components/segmented";
import { type Column, Table } from "../../components/table";
import { EFFECTS } from "../../diagram/effects";
import { effectMark } from "../../diagram/page";
import { formatNumber } from "../../format";
import type { Damage, DamageRow, Effect, ObjectId } from "../../generated/engine.js";

/** A longer path shows its two ends. */
const LONGEST_PATH = 4;

export function AffectedObjects({
  damage,
  onInspect,
}: {
  damage: Damage;
  onInspect: (id: ObjectId) => void;
}) {
  const { effects } = damage;
  const [wanted, setEffect] = useState<Effect | "all">("all");
  const effect = effects.length > 1 && effects.some((found) => found.effect === wanted) ? wanted : "all";
  const rows = useMemo(() => {
    const chosen = damage.rows.filter((row) => effect === "all" || row.effect === effect);
    // What merely goes with the deleted object is the least news.
    return chosen.sort((a, b) => Number(a.effect === "removed") - Number(b.effect === "removed"));
  }, [damage, effect]);
  const total = effects.reduce((sum, { count }) => sum + count, 0);
  const options = [
    { value: "all" as const, label: "All", count: total },
    ...effects.map(({ effect, count }) => ({ value: effect, label: EFFECTS[effect].label, count })),
  ];
  const columns: Column<DamageRow>[] = [
    {
      title: "Object",
      cell: ({ object }) => <ObjectLink object={object} onClick={() => onInspect(object.id)} />,
      sort: (row) => row.object.name,
    },
    {
      title: "Effect",
      width: 176,
      cell: (row) => <EffectBadge row={row} />,
      sort: (row) => `${!row.certain} ${row.effect}`,
    },
    { title: "Path", cell: (row) => <Path damage={damage} row={row} /> },
  ];
  return (
    <section class="stack">
      <div class="row">
        <h2>Affected objects</h2>
        <span class="push">
          {effects.length > 1 && (
            <Segmented label="Effect" options={options} value={effect} onChange={setEffect} />
          )}
        </span>
      </div>
      <Table label="Affected objects and their paths" columns={columns} rows={rows} maxRows={12} />
      {total > damage.rows.length && (
        <p class="small muted">
          The gravest {formatNumber(damage.rows.length)} of {formatNumber(total)}. The command line's{" "}
          <code>impact</code> lists them all.
        </p>
      )}
    </section>
  );
}

function EffectBadge({ row: { effect, certain } }: { row: DamageRow }) {
  const { tone, icon, label } = effectMark({ effect, possible: !certain }) ?? EFFECTS[effect];
  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  );
}

function Path({ damage: { subjects, rows }, row }: { damage: Damage; row: DamageRow }) {
  const names: string[] = [];
  for (
    let at = row.via;
    at != null && names.length <= rows.length;
    at = rows[at - subjects.length]?.via ?? null
  ) {
    names.push((subjects[at] ?? rows[at - subjects.length]?.object)?.name ?? "");
  }
  names.reverse();
  if (row.step) names.push(`step ${row.step}`);
  const shown =
    names.length > LONGEST_PATH
      ? [names[0], `${formatNumber(names.length - 3)} more`, ...names.slice(-2)]
      : names;
  // The marks isolate each name, so that one written right to left cannot turn the path around.
  const text = shown.map((name) => `\u2068${name}\u2069`).join(" → ");
  return (
    <span class="muted" title={text}>
      {text}
    </span>
  );
}
