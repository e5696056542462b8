import type { Effect } from "../generated/engine.js";
import type { VisualMark } from "./page";

export const EFFECTS: Record<Effect, VisualMark> = {
  removed: { label: "Goes with it", icon: "trash", tone: "neutral" },
  breaks: { label: "Breaks", icon: "error", tone: "error" },
  refreshFails: { label: "Refresh fails", icon: "reload", tone: "error" },
  mayAlter: { label: "Results may change", icon: "warning", tone: "warning" },
  losesFormatting: { label: "Loses formatting", icon: "edit", tone: "warning" },
  dormant: { label: "Dead reference", icon: "bookmark", tone: "info" },
};
