import { useState } from "preact/hooks";
import type { FindingView, Question } from "../generated/engine.js";
import { useStore } from "../state/context";

import { Icon } from "./icon";
import { ObjectChips } from "./object-chips";
import { ReasonDialog } from "./reason-dialog";

/** One finding: what is wrong, the ways to its place, and the way to accept it. */
export function Finding({ finding, compact }: { finding: FindingView; compact?: boolean }) {
  const store = useStore();
  const { message, fix, objects, place, origin, question } = finding;
  const visual = objects.find(({ kind }) => kind === "visual");
  return (
    <div class="finding">
      <p>{message}</p>
      {fix && !compact && (
        <p class="small muted">
          <strong>Fix:</strong> {fix}
        </p>
      )}
      <div class="finding-actions">
        {!compact && <ObjectChips objects={objects} />}
        <div class="finding-actions">
          {finding.isNew && !compact && <span class="count">New since publishing</span>}
          {place && (
            <button type="button" class="text-button" onClick={() => store.select(place.object, place)}>
              <Icon name="query" size={14} /> Show line {place.line}
            </button>
          )}
          {visual && !compact && (
            <button type="button" class="text-button" onClick={() => store.show("report", visual.id)}>
              <Icon name="page" size={14} /> Show on the page
            </button>
          )}
          {question && <AskButton question={question}>Answer to settle this</AskButton>}
          <SuppressButton finding={finding} />
          {origin && !compact && (
            <span class="truncate count" title={origin}>
              {origin}
            </span>
          )}
        </div>
      </div>
    </div>
  );
}

/** Opens the profile at one of its questions. */
export function AskButton({ question, children }: { question: Question; children: string }) {
  const { panel } = useStore();
  const ask = () => {
    panel.value = { name: "profile", question };
  };
  return (
    <button type="button" class="text-button" onClick={ask}>
      <Icon name="target" size={14} /> {children}
    </button>
  );
}

function SuppressButton({ finding }: { finding: FindingView }) {
  const store = useStore();
  const [asking, setAsking] = useState(false);
  const [whole, setWhole] = useState(false);
  const confirm = (reason: string) =>
    store.settings.edit(async ({ suppress = [] }) => {
      const rule = await store.client.call("suppressionOf", finding.fingerprint);
      return rule
        ? { suppress: [...suppress, whole ? { check: rule.check, reason } : { ...rule, reason }] }
        : {};
    });
  return (
    <>
      <button type="button" class="text-button subdued" onClick={() => setAsking(true)}>
        <Icon name="hidden" size={14} /> Suppress
      </button>
      {asking && (
        <ReasonDialog
          title="Suppress this finding"
          action="Suppress"
          example="Approved by the data owner"
          onConfirm={confirm}
          onClose={() => setAsking(false)}
        >
          <p class="quote">{finding.message}</p>
          <label class="option">
            <input type="checkbox" checked={whole} onChange={() => setWhole(!whole)} />
            Suppress every finding of “{finding.title}”
          </label>
        </ReasonDialog>
      )}
    </>
  );
}
