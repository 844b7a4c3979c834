import { isPostgresAway } from "@/lib/platform/database-faults";
import { isOutage } from "@/lib/stores/outage";

/** The store or our own database went away. No result may be made of that: the audit is worth running again. */
export const isInterruption = (error: unknown): boolean => isOutage(error) || isPostgresAway(error);
