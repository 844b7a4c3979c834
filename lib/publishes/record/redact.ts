import { isSensitiveOrigin } from "@/lib/audits/sensitive/mask-results";
import { originOfPublish } from "@/lib/audits/sensitive/origin";
import { hasQuoted, withoutQuoted } from "@/lib/model/common/quoted";
import { holdMarks, Sensitivity } from "@/lib/pipelines/sensitivity";
import type { Sql } from "@/lib/platform/db/sql";
import type { Outcome } from "@/lib/stores/store";

/** A store's words about a publish, less the values that they quote if one of its tables is sensitive. */
export async function redactText(sql: Sql, publishId: string, text: string): Promise<string> {
  if (!hasQuoted(text)) return text;
  await holdMarks(sql);
  const mustRedact = isSensitiveOrigin(await Sensitivity.read(sql), await originOfPublish(sql, publishId));
  return mustRedact ? withoutQuoted(text) : text;
}

export async function redactOutcome(sql: Sql, publishId: string, outcome: Outcome): Promise<Outcome> {
  if ("cause" in outcome) return { ...outcome, cause: await redactText(sql, publishId, outcome.cause) };
  if ("reason" in outcome) return { ...outcome, reason: await redactText(sql, publishId, outcome.reason) };
  return outcome;
}
