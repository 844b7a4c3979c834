import { tooLarge } from "@/lib/model/common/errors";
import { MEGABYTE } from "@/lib/platform/http/replies";
import type { JsonLimits } from "@/lib/platform/json-limits";
import { setting } from "@/lib/platform/settings.mjs";

/** For a result file and its companions together, counted after gunzip. */
export function maxReportBytes(): number {
  const megabytes = Number(setting("TIDEGATE_REPORT_MAX_MB"));
  return Math.ceil((megabytes > 0 ? Math.min(megabytes, 256) : 64) * MEGABYTE);
}
export const SIZE_ADVICE = "Send less at once, or raise TIDEGATE_REPORT_MAX_MB.";

/** 3,200,000 values by default: a manifest has one to every 30 bytes or more. */
export const toolJsonLimits = (): JsonLimits => ({
  nesting: 256,
  values: Math.ceil((maxReportBytes() / MEGABYTE) * 50_000),
});

export const MAX_PARTS = 8;
export const MAX_LINES = 100_000;
/** One transaction stores a file's results, and follows each table's incidents. */
export const MAX_RESULTS = 50_000;
export const MAX_TABLES = 5000;

export function checkResultCount(count: number, label: string): void {
  if (count > MAX_RESULTS) throw tooLarge(`${label} is past the limit of ${MAX_RESULTS} results. Split it.`);
}
