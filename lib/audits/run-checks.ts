import pLimit from "p-limit";
import { messageOf } from "@/lib/platform/errors";
import { storable, truncate } from "@/lib/platform/text";
import type { Engine, QueryResult, SealedTable, Watch } from "@/lib/stores/store";
import { compileCheck, type Probe, type RowCounts } from "./compile";
import type { PlannedCheck } from "./plan";
import type { NewResult, Sample, TableRead } from "./results";

const SAMPLE_ROWS = 10;
const SAMPLE_VALUE_LENGTH = 200;
const QUERIES_AT_ONCE = 3;

export type TableToCheck = { table: SealedTable; liveSql: string | null; checks: PlannedCheck[] };
export type CheckedTable = { name: string; rows: RowCounts; results: NewResult[] };

type Query = (sql: string) => Promise<QueryResult>;
type Measurement = { value: number | null; reads: TableRead[] };

function numberAt({ rows }: QueryResult, index: number): number | null {
  const text = rows[0]?.[index];
  return text === null ? null : Number(text);
}

async function measureAlone(query: Query, sql: string): Promise<Measurement> {
  const result = await query(sql);
  const value = numberAt(result, 0);
  // SQL from a definition sits inside ours, and with an unmatched bracket could reshape the reply.
  if (result.rows.length !== 1 || result.columns.length !== 1 || Number.isNaN(value)) {
    throw new Error("it is not one complete expression or query");
  }
  return { value, reads: result.reads };
}

/**
 * Measures all of a table's aggregates in one scan. If that fails, each is measured alone, so that
 * one broken check cannot take the others' results with it.
 */
function sharedScan(
  query: Query,
  from: string,
  aggregates: string[],
): (aggregate: string) => Promise<Measurement> {
  const scan = query(`SELECT ${aggregates.join(", ")} FROM ${from}`).catch(() => undefined);
  return async (aggregate) => {
    const result = await scan;
    if (result?.columns.length !== aggregates.length || result.rows.length !== 1) {
      return measureAlone(query, `SELECT ${aggregate} FROM ${from}`);
    }
    return { value: numberAt(result, aggregates.indexOf(aggregate)), reads: result.reads };
  };
}

async function takeSample(query: Query, failingRows: string): Promise<Sample> {
  const { columns, rows } = await query(`${failingRows} LIMIT ${SAMPLE_ROWS}`);
  const shorten = (value: string | null) =>
    value === null ? null : storable(truncate(value, SAMPLE_VALUE_LENGTH));
  return { columns, rows: rows.map((row) => row.map(shorten)) };
}

function tryCompile(planned: PlannedCheck, table: SealedTable, engine: Engine): Probe | Error {
  try {
    return compileCheck(planned, table, engine);
  } catch (error) {
    return new Error(messageOf(error));
  }
}

async function checkTable(
  { table, liveSql, checks }: TableToCheck,
  engine: Engine,
  query: Query,
  onResult: () => void,
): Promise<CheckedTable> {
  const probes = checks.map((planned) => ({ planned, probe: tryCompile(planned, table, engine) }));
  const aggregates = probes.flatMap(({ probe }) =>
    !(probe instanceof Error) && "aggregate" in probe.measure ? [probe.measure.aggregate] : [],
  );
  const measureInScan = sharedScan(query, engine.table(table.name), [
    ...new Set(["count(*)", ...aggregates]),
  ]);
  const [after, before] = await Promise.all([
    measureInScan("count(*)"),
    liveSql ? measureAlone(query, `SELECT count(*) FROM ${liveSql}`) : undefined,
  ]);
  const rows = { before: before?.value ?? null, after: after.value ?? 0 };

  const evaluate = async ({ check }: PlannedCheck, probe: Probe | Error) => {
    if (probe instanceof Error) throw probe;
    const { measure, judge, failingRows } = probe;
    const { value, reads } = await ("query" in measure
      ? measureAlone(query, measure.query)
      : measureInScan(measure.aggregate));
    const { passed, ...finding } = judge(value, rows);
    // The count is the result: a sample that cannot be taken does not change it.
    const sample =
      finding.failedRows && failingRows
        ? await takeSample(query, failingRows).catch(() => undefined)
        : undefined;
    const failure = check.severity === "warn" ? "warn" : "fail";
    return { ...finding, status: passed ? "pass" : failure, sample, reads } as const;
  };
  const results = probes.map(async ({ planned, probe }): Promise<NewResult> => {
    const { check, name } = planned;
    const outcome = await evaluate(planned, probe).catch((error: unknown) => ({
      status: "error" as const,
      message: `This check could not run: ${truncate(messageOf(error), 1000)}.`,
    }));
    onResult();
    return {
      name,
      table: table.name,
      column: "column" in check ? check.column : null,
      type: check.type === "unique_key" ? "unique" : check.type,
      blocking: check.severity === "block",
      totalRows: rows.after,
      ...outcome,
    };
  });
  return { name: table.name, rows, results: await Promise.all(results) };
}

/** Runs checks on a version. A check that cannot run is an `error` result; an unreadable table throws. */
export async function runChecks(
  tables: readonly TableToCheck[],
  engine: Engine,
  timeoutMs: number,
  { signal, progress }: Watch,
): Promise<CheckedTable[]> {
  const limit = pLimit(QUERIES_AT_ONCE);
  const query: Query = (sql) => limit(() => engine.query(sql, { timeoutMs, signal }));
  const total = tables.reduce((sum, { checks }) => sum + checks.length, 0);
  let done = 0;
  const ticker = setInterval(() => progress(`${done} of ${total} checks done.`).catch(() => undefined), 1000);
  try {
    const checked = await Promise.all(tables.map((table) => checkTable(table, engine, query, () => done++)));
    signal.throwIfAborted();
    return checked;
  } finally {
    clearInterval(ticker);
    limit.clearQueue();
  }
}
