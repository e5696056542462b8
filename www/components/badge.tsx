import type { ComponentChildren } from "preact";
import type { Usage } from "../generated/engine.js";
import { Icon, type IconName } from "./icon";

export type Tone = "error" | "warning" | "info" | "ok" | "neutral";

export const toneIcon = (tone: Tone): IconName => (tone === "neutral" ? "info" : tone);

/** A word in a coloured pill. The word carries the meaning, so that colour never does alone. */
export function Badge({
  tone = "neutral",
  icon,
  children,
}: {
  tone?: Tone;
  icon?: IconName;
  children: ComponentChildren;
}) {
  return (
    <span class={`badge tone-${tone}`}>
      {icon && <Icon name={icon} size={13} />}
      {children}
    </span>
  );
}

export const SEVERITY_LABELS = { error: "Error", warning: "Warning", info: "Advice" } as const;

export function SeverityBadge({ severity }: { severity: keyof typeof SEVERITY_LABELS }) {
  return (
    <Badge tone={severity} icon={severity}>
      {SEVERITY_LABELS[severity]}
    </Badge>
  );
}

export const USAGE_LABELS: Record<Usage, string> = {
  used: "Used",
  held: "Held",
  usedByUnused: "Used only by unused",
  unused: "Unused",
  unknown: "Use unknown",
};

const USAGE_TONES: Record<Usage, Tone> = {
  used: "ok",
  held: "info",
  usedByUnused: "warning",
  unused: "warning",
  unknown: "neutral",
};

export function UsageBadge({ usage }: { usage: Usage }) {
  return <Badge tone={USAGE_TONES[usage]}>{USAGE_LABELS[usage]}</Badge>;
}
