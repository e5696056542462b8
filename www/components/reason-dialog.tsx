import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./button";
import { Dialog } from "./dialog";

type Props = {
  title: string;
  action: string;
  example: string;
  onConfirm: (reason: string) => void;
  onClose: () => void;
  children: ComponentChildren;
};

/** Asks why, before a decision that goes into `preflight.toml`. */
export function ReasonDialog({ title, action, example, onConfirm, onClose, children }: Props) {
  const [reason, setReason] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    onConfirm(reason.trim());
    onClose();
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <form class="stack loose" onSubmit={submit}>
        {children}
        <label class="field">
          Reason
          <input
            class="input"
            placeholder={example}
            value={reason}
            onInput={(event) => setReason(event.currentTarget.value)}
          />
        </label>
        <p class="muted small">Save preflight.toml from the Target panel to keep this decision.</p>
        <div class="row end">
          <Button onClick={onClose}>Cancel</Button>
          <Button submit variant="primary" disabled={!reason.trim()}>
            {action}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
