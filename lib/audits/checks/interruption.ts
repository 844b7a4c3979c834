import { isPostgresAway } from "@/lib/platform/db/faults";
import { StoreBusy } from "@/lib/stores/busy";
import { isOutage } from "@/lib/stores/outage";

/** The store is busy or away, or our database is. No result may be made of that: the audit runs again. */
export const isInterruption = (error: unknown): boolean =>
  error instanceof StoreBusy || isOutage(error) || isPostgresAway(error);
