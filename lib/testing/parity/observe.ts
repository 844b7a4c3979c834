import { planAudit } from "@/lib/audits/checks/plan";
import { runChecks } from "@/lib/audits/checks/run-checks";
import { breakDown } from "@/lib/audits/diffs/breakdown";
import { compareTable } from "@/lib/audits/diffs/compare";
import { readerOf, type Side } from "@/lib/audits/diffs/reader";
import { compareSchemas } from "@/lib/audits/schema/changes";
import type { NewResult } from "@/lib/model/audits/results";
import { Definition } from "@/lib/model/pipelines/definition";
import type { Column } from "@/lib/model/stores/store";
import type { Engine } from "@/lib/stores/store";
import { testLimits } from "../lake-files";
import { CASES } from "./checks";
import { matchesOn } from "./patterns";

/** An engine that holds the dirty data, with the target `main`. */
export type Subject = {
  engine: Engine;
  columns(table: string): Promise<Column[]>;
  live(table: string): Promise<Side | null>;
};

const DEFINITION = Definition.parse({
  name: "parity",
  store: "any",
  target: "main",
  tables: Object.entries(CASES).map(([name, cases]) => ({ name, checks: cases.map(([check]) => check) })),
});

/** Weeks on which every figure was far from today's. */
const history = async (_: string, { metric }: { metric: string }) =>
  Array.from({ length: 28 }, (_, day) => ({ daysAgo: 28 - day, value: metric === "null_rate" ? 0 : 1000 }));

const BREAKDOWNS = [
  { aggregate: "sum", measure: "price", dimension: "status" },
  { aggregate: "count", dimension: "at", period: "day" },
  { aggregate: "avg", measure: "ship to", dimension: "day", period: "week" },
  { aggregate: "count_distinct", measure: "status", dimension: "paid" },
] as const;

const BOOLEANS: Record<string, string> = { t: "true", f: "false" };

/** Less what may differ: an engine's own words, the clock, the order of a sample, and Postgres's `t` and `f`. */
function comparable({ message, value, sample, anomaly, ...result }: NewResult) {
  const rows = sample?.rows.map((row) => JSON.stringify(row.map((cell) => BOOLEANS[cell ?? ""] ?? cell)));
  return {
    ...result,
    anomaly: anomaly && { ...anomaly, memory: null },
    message: result.status === "error" ? null : message?.replace(/ is [^;]+ old;/, " is so old;"),
    value: result.type === "freshness" ? Math.round((Date.now() / 1000 - (value ?? 0)) / 86_400) : value,
    sample: sample && { columns: sample.columns, rows: rows?.sort() },
  };
}

/** All that an audit and a diff tell of the dirty data, without the engine's names for types. */
export async function observe({ engine, columns, live }: Subject) {
  const tables = await Promise.all(
    Object.keys(CASES).map(async (name) => ({ name, columns: await columns(name) })),
  );
  const { checks } = planAudit(DEFINITION, { id: "sealed", tables, ref: {} });
  const toCheck = tables.map(async (table) => ({
    table,
    live: await live(table.name),
    checks: checks.filter((check) => check.table === table.name),
  }));
  const run = { ...testLimits(), engine, target: "main", loaded: [], definition: DEFINITION, history };
  const checked = await runChecks(await Promise.all(toCheck), run);

  const diffs = checked.map(async ({ table: { name, columns }, live }) => {
    const versions = { before: live, after: { sql: engine.table(name), columns } };
    const key = name === "orders" ? ["id"] : undefined;
    const diff = await compareTable(readerOf(engine, testLimits()), { ...versions, key }, { samples: true });
    for (const { before, after } of diff.columns)
      for (const side of [before, after]) if (side) side.type = "";
    // A first publish's sample is read in no order.
    if (!live) diff.samples?.added.rows.sort();
    return diff;
  });
  const orders = {
    before: await live("orders"),
    after: { sql: engine.table("orders"), columns: await columns("orders") },
  };
  const breakdowns = BREAKDOWNS.map((choice) =>
    breakDown(readerOf(engine, testLimits()), orders, { table: "orders", ...choice }),
  );
  const numbered = (sql: string, factor: number) => ({
    sql: `(SELECT CAST(row_number() OVER (ORDER BY one.id) * ${factor} AS ${engine.dialect.types.double}) / 10 AS x FROM ${sql} AS one, ${sql} AS other)`,
    columns: orders.after.columns.flatMap(({ name, type }) => (name === "weight" ? { name: "x", type } : [])),
  });
  const versions = { before: numbered(orders.after.sql, 1), after: numbered(orders.after.sql, -1) };
  const spread = await compareTable(readerOf(engine, testLimits()), versions, { samples: true });
  return {
    breakdowns: await Promise.all(breakdowns),
    histograms: spread.columns.flatMap(({ before, after }) => [before?.histogram, after?.histogram]),
    errors: checked.flatMap(({ results }) =>
      results.filter(({ status }) => status === "error").map(({ message }) => message),
    ),
    results: checked.flatMap(({ results }) => results.map(comparable)),
    schemaChanges: checked.flatMap(({ table, live, gainedNulls }) =>
      compareSchemas(live?.columns ?? table.columns, table.columns, gainedNulls).map(
        ({ kind, column }) => `${table.name}.${column} ${kind}`,
      ),
    ),
    matches: await matchesOn(engine),
    diffs: await Promise.all(diffs),
  };
}
export type Observed = Awaited<ReturnType<typeof observe>>;
