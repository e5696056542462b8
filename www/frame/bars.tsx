import { SeverityBadge } from "../components/badge";
import { Button } from "../components/button";
import { Icon } from "../components/icon";
import { Paged } from "../components/paged";
import { count, formatNumber } from "../format";
import type { FindingLine } from "../generated/engine.js";
import { useStore } from "../state/context";

/** Why the last action failed. What was open stays open. */
export function FailureBar() {
  const { failure } = useStore();
  if (!failure.value) return null;
  const dismiss = () => {
    failure.value = null;
  };
  return (
    <div class="bar tone-error" role="alert">
      <Icon name="error" class="toned" />
      <p class="grow">{failure.value.message}</p>
      <Button icon="close" variant="quiet" label="Dismiss" onClick={dismiss} />
    </div>
  );
}

/** What went away, and what came, when the same files were read again. */
export function RecheckBar() {
  const { recheck } = useStore();
  if (!recheck.value) return null;
  const { fixed, added } = recheck.value;
  const news = [
    fixed.length > 0 && `${count(fixed.length, "finding")} went away`,
    added.length > 0 &&
      `${formatNumber(added.length)} ${added.length === 1 ? "finding is" : "findings are"} new`,
  ].filter(Boolean);
  const dismiss = () => {
    recheck.value = null;
  };
  return (
    <div class={`bar ${fixed.length > 0 ? "tone-ok" : "tone-info"}`} role="status">
      <Icon name={fixed.length > 0 ? "ok" : "reload"} class="toned" />
      <div class="stack grow">
        <strong>Checked again: {news.join(", and ") || "the findings are the same"}.</strong>
        <Lines title="Gone" findings={fixed} />
        <Lines title="New" findings={added} />
      </div>
      <Button icon="close" variant="quiet" label="Dismiss" onClick={dismiss} />
    </div>
  );
}

function Lines({ title, findings }: { title: string; findings: FindingLine[] }) {
  if (findings.length === 0) return null;
  return (
    <Paged items={findings} size={3} noun={`${title.toLowerCase()} findings`}>
      {(page) => (
        <ul class="stack" aria-label={title}>
          {page.map(({ fingerprint, severity, message }) => (
            <li key={fingerprint} class="bar-line" title={message}>
              <span class="eyebrow">{title}</span>
              <SeverityBadge severity={severity} />
              <span class="truncate">{message}</span>
            </li>
          ))}
        </ul>
      )}
    </Paged>
  );
}
