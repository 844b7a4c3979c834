import type { DefinitionInput } from "@/lib/model/pipelines/definition";

/** The shop's raw tables have no gate. A script checks them each day and reports what it finds. */
export const SOURCES = {
  name: "sample_sources",
  description: "The sample shop's raw tables, which are only observed.",
  owner: "data-platform",
  tier: 3,
  tags: ["sample", "daily"],
  freshness: "26h",
  tables: [{ name: "raw.orders" }, { name: "raw.payments" }, { name: "raw.products" }],
} satisfies DefinitionInput;

/** One run of that script. `unsynced` is how many of the latest orders have no billing id yet. */
export type SourceCheck = { at: Date; unsynced: number };

const MAX_AGE_SECONDS = 6 * 3600;

/** A query whose rows are results in Tidegate's own format. */
export function resultsQuery({ at, unsynced }: SourceCheck): string {
  const asOf = `timestamptz '${at.toISOString()}'`;
  const checksOf = (table: string, required: string, time: string) => `
    SELECT 'raw.${table}', * FROM (
      SELECT count(*)::int AS total, count(DISTINCT id)::int AS ids, count(${required})::int AS filled,
             extract(epoch FROM ${asOf} - max(${time}))::int AS age
      FROM ${table}) measured,
    LATERAL (VALUES ('unique', 'id', total - ids, NULL), ('not_null', '${required}', total - filled, NULL),
                    ('freshness', '${time}', NULL, age)) checks`;
  return `
    WITH orders AS (
      SELECT id, ordered_at, CASE WHEN row_number() OVER (ORDER BY id DESC) > ${unsynced} THEN billing_id END AS billing_id
      FROM raw.orders WHERE ordered_at < ${asOf}),
    payments AS (SELECT * FROM raw.payments WHERE paid_at < ${asOf})
    SELECT name AS table, type, field AS column, type || '_' || field AS name,
           failed AS "failedRows", total AS "totalRows", value,
           CASE WHEN failed > 0 OR value > ${MAX_AGE_SECONDS} THEN 'fail' ELSE 'pass' END AS status
    FROM (${checksOf("orders", "billing_id", "ordered_at")} UNION ALL ${checksOf("payments", "order_id", "paid_at")})
      AS result (name, total, ids, filled, age, type, field, failed, value)`;
}
