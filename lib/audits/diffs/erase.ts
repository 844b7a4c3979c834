import { isDeepStrictEqual } from "node:util";
import type { Comparison } from "@/lib/model/audits/diffs";
import { eraseQuoted } from "@/lib/model/common/quoted";
import type { Sensitivity } from "@/lib/pipelines/sensitivity";
import { pagesOf, type Sql } from "@/lib/platform/db/sql";
import { isSensitiveOrigin } from "../sensitive/mask-results";
import { marksOn, type Origin, originSql } from "../sensitive/origin";
import { maskComparison, versionsIn } from "./mask";

const DIFFS_PER_PAGE = 20;

type Stored = { id: string; table: string; result: Comparison | null; reason: string | null; origin: Origin };

/** Masks anew the stored diffs of these pipelines. */
export async function eraseFromDiffs(sql: Sql, sensitivity: Sensitivity, pipelines: string[]): Promise<void> {
  const query = `
    SELECT d.id, table_name AS table, result, d.reason, ${originSql("p.pipeline")} AS origin
    FROM table_diffs d JOIN publishes p ON p.id = d.publish_id WHERE p.pipeline = ANY($1::text[])`;
  for await (const diffs of pagesOf<Stored>(sql, DIFFS_PER_PAGE, query, pipelines)) {
    const changes: object[] = [];
    for (const { id, table, origin, ...stored } of diffs) {
      if (!isSensitiveOrigin(sensitivity, origin)) continue;
      const { result, reason } = stored;
      const marks = marksOn(sensitivity, origin, table);
      const masked = {
        result: result && maskComparison(result, await sensitivity.redactionOf(marks, versionsIn(result))),
        reason: reason && eraseQuoted(reason),
      };
      if (!isDeepStrictEqual(masked, stored)) changes.push({ id, ...masked });
    }
    if (changes.length === 0) continue;
    await sql.$queryRawUnsafe(
      `UPDATE table_diffs SET result = given.result, reason = given.reason
       FROM json_to_recordset($1::text::json) AS given(id text, result jsonb, reason text)
       WHERE table_diffs.id = given.id`,
      JSON.stringify(changes),
    );
  }
}
