import { durationMs } from "@/lib/model/common/duration";
import type { RetentionView } from "@/lib/model/upkeep/retention";

const FOREVER = "forever";

const read = (text: string | undefined, usual: string): string | null =>
  text?.trim() === FOREVER ? null : text?.trim() || usual;

const lengthOf = (period: string | null): number => (period === null ? Infinity : durationMs(period));

/** The settings in force. Start-up has checked their form. */
export function retentionSettings(): RetentionView {
  const events = read(process.env.TIDEGATE_KEEP_EVENTS, "90d");
  const runs = read(process.env.TIDEGATE_KEEP_RUNS, "365d");
  return {
    events,
    // A rebuild would bring back a run whose events are still in the log.
    runs: lengthOf(runs) < lengthOf(events) ? events : runs,
    samples: read(process.env.TIDEGATE_KEEP_SAMPLES, "30d"),
  };
}
