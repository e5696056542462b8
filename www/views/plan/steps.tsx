import { useState } from "preact/hooks";
import { Badge } from "../../components/badge";
import { DocLink } from "../../components/doc-link";
import { AskButton } from "../../components/finding";
import { Fold } from "../../components/fold";
import { ObjectLink } from "../../components/object-link";
import { Paged } from "../../components/paged";
import { count } from "../../format";
import type {
  FindingGroup,
  ObjectId,
  ObjectRef,
  PlanRow,
  PlanStep,
  PlanTable,
} from "../../generated/engine.js";
import { useSlice } from "../../state/slice";
import { FindingGroups } from "../verdict/groups";

export type Objects = ReadonlyMap<ObjectId, ObjectRef>;

export function Steps({ steps, objects }: { steps: PlanStep[]; objects: Objects }) {
  const [open, setOpen] = useState<string>();
  const groups = useSlice("verdict").data?.groups.filter(({ severity }) => severity !== "info") ?? [];
  return (
    <ol class="steps" aria-label="Steps">
      {steps.map((step, index) => {
        const own = groups.filter(({ check }) => step.checks.includes(check));
        const tone = own[0]?.severity ?? "neutral";
        return (
          <li key={step.id} class={`step tone-${tone} ${step.applies || own.length > 0 ? "" : "idle"}`}>
            <span class="step-number">{index + 1}</span>
            <Fold
              class="card"
              open={open === step.id}
              onToggle={(wanted) => setOpen(wanted ? step.id : undefined)}
              summary={<Summary step={step} groups={own} />}
            >
              <Details step={step} groups={own} objects={objects} />
            </Fold>
          </li>
        );
      })}
    </ol>
  );
}

function Summary({ step, groups }: { step: PlanStep; groups: FindingGroup[] }) {
  return (
    <span class="step-summary">
      <span class="row">
        <strong>{step.title}</strong>{" "}
        {(["error", "warning"] as const).map((severity) => {
          const amount = groups
            .filter((group) => group.severity === severity)
            .flatMap((group) => group.findings).length;
          return (
            amount > 0 && (
              <Badge key={severity} tone={severity} icon={severity}>
                {count(amount, severity)}
              </Badge>
            )
          );
        })}
      </span>{" "}
      <span class="step-answer">{step.answer}</span>
    </span>
  );
}

function Details({ step, groups, objects }: { step: PlanStep; groups: FindingGroup[]; objects: Objects }) {
  const form = useSlice("profileForm").data ?? [];
  return (
    <div class="stack loose padded">
      {step.facts.length > 0 && (
        <ul class="bullets small">
          {step.facts.map((fact) => (
            <li key={fact}>{fact}</li>
          ))}
        </ul>
      )}
      {step.tables.map((table, index) => (
        <StepTable key={index} table={table} objects={objects} />
      ))}
      {groups.length > 0 && <FindingGroups groups={groups} opened={0} />}
      {step.questions.length > 0 && (
        <div class="step-questions">
          <p class="eyebrow">To make this exact</p>
          {form
            .filter(({ key }) => step.questions.includes(key))
            .map(({ key, wording }) => (
              <AskButton key={key} question={key}>
                {wording}
              </AskButton>
            ))}
        </div>
      )}
      <p class="finding-actions">
        {step.sources.map(({ title, url }) => (
          <DocLink key={url} url={url}>
            {title}
          </DocLink>
        ))}
      </p>
    </div>
  );
}

/** Its cells are sentences, so they wrap, and the rows come a page at a time. */
function StepTable({ table: { title, columns, rows }, objects }: { table: PlanTable; objects: Objects }) {
  const cell = (row: PlanRow, index: number) => {
    const text = row.cells[index] ?? "";
    const object = index === 0 && row.object && objects.get(row.object);
    return object ? <ObjectLink object={{ ...object, name: text }} bare /> : text;
  };
  return (
    <div class="stack">
      <p class="eyebrow">{title}</p>
      <Paged items={rows} size={10} noun={`rows of ${title}`}>
        {(page) => (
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
                {page.map((row, at) => (
                  <tr key={at}>
                    {columns.map((column, index) => (
                      <td key={column}>{cell(row, index)}</td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </table>
          </section>
        )}
      </Paged>
    </div>
  );
}
