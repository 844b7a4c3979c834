import { durationMs } from "@/lib/model/common/duration";
import type { RetentionView } from "@/lib/model/upkeep/retention";
import { setting } from "@/lib/platform/settings.mjs";

const periodOf = (text: string): string | null => (text === "forever" ? null : text);

const lengthOf = (period: string | null): number => (period === null ? Infinity : durationMs(period));

/** The settings in force. Start-up has checked their form. */
export function retentionSettings(): RetentionView {
  const events = periodOf(setting("TIDEGATE_KEEP_EVENTS"));
  const runs = periodOf(setting("TIDEGATE_KEEP_RUNS"));
  return {
    events,
    // A rebuild would bring back a run whose events are still in the log.
    runs: lengthOf(runs) < lengthOf(events) ? events : runs,
    samples: periodOf(setting("TIDEGATE_KEEP_SAMPLES")),
  };
}
