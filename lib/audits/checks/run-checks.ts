import { uniqBy } from "es-toolkit";
import type { NewResult, TableRead } from "@/lib/model/audits/results";
import { durationMs } from "@/lib/model/common/duration";
import { messageOf } from "@/lib/model/common/errors";
import { namesOf, truncate } from "@/lib/model/common/text";
import type { Definition } from "@/lib/model/pipelines/definition";
import { type Scope, tableOf } from "@/lib/model/pipelines/table-id";
import type { Engine, SealedTable, TableInspection, Withheld } from "@/lib/stores/store";
import { type Masking, maskingOf } from "../sensitive/masking";
import type { History } from "./anomaly/series";
import { type LoadedTable, readingOf } from "./deltas";
import { isInterruption } from "./interruption";
import type { PlannedCheck } from "./plan";
import { compileCheck } from "./probes/compile";
import { type Meter, meterFor, type Query, queryQueue } from "./probes/measure";
import { fromTable, type Measure, type Probe, scopeOf } from "./probes/probe";
import { readingVersion } from "./qualified-names";
import { findWithheld, setsRowsAside } from "./quarantine";
import { mustRedact, takeSample } from "./samples";
import { unreadableRows } from "./unreadable";

export type TableToCheck = Pick<TableInspection, "live" | "delta"> & {
  table: SealedTable;
  checks: PlannedCheck[];
};

export type CheckedTable = TableToCheck & {
  rows: { before: number | null; after: number };
  /** Columns that hold a NULL in the version, and none in the live table. */
  gainedNulls: string[];
  results: NewResult[];
  withheld: Withheld[];
};

export type CheckRun = Scope & {
  engine: Engine;
  /** Every table of the version, since a check on one may name another. */
  loaded: LoadedTable[];
  definition: Definition;
  history: History;
  signal: AbortSignal;
  onResult?(result: NewResult): void;
};

type Context = CheckRun & { query: Query; masking: Masking };
type Compiled = PlannedCheck &
  ({ probe: Probe; rowCount: Measure; liveTables: string[] } | { fault: unknown });

const ROW_COUNT = { aggregate: "count(*)" };

export function tableRead(scope: Scope, id: string): TableRead {
  const { schema, name } = tableOf(scope, id);
  return { target: schema, table: name };
}

function compile(planned: PlannedCheck, { table, live }: TableToCheck, context: Context): Compiled {
  try {
    const { rows, engine, liveTables } = readingOf(planned.check, table.name, context.loaded, context.engine);
    const check = readingVersion(planned.check, context);
    const scope = scopeOf(check, { ...table, alias: tableOf(context, table.name).name }, engine, rows);
    const probe = planned.faultColumn
      ? unreadableRows(check, scope, planned.faultColumn)
      : compileCheck(check, scope, { ...context, liveSql: live?.sql ?? null });
    return { ...planned, probe, rowCount: scope.rowCount, liveTables };
  } catch (fault) {
    return { ...planned, fault };
  }
}

async function evaluate(compiled: Compiled, table: SealedTable, meter: Meter, context: Context) {
  if ("fault" in compiled) throw compiled.fault;
  const { check, probe, rowCount, liveTables } = compiled;
  const measured = await Promise.all([rowCount, ...probe.measures].map(meter));
  const [rows, ...values] = measured.map(({ value }) => value);
  const totalRows = Number(rows);
  const { outcome, ...finding } = await probe.judge(values, totalRows);
  if (Number.isNaN(totalRows + (finding.failedRows ?? 0)))
    throw new Error("it is not one complete expression or query");
  const reads = [
    ...measured.flatMap(({ reads }) => reads),
    ...liveTables.map((id) => tableRead(context, id)),
  ];
  const found = { ...finding, totalRows, reads: uniqBy(reads, (read) => JSON.stringify(read)) };
  if (outcome === "learning")
    return { ...found, status: "skipped", blocking: false, counted: false } as const;

  const sample =
    finding.failedRows && probe.failingRows
      ? await takeSample(check, table, { query: probe.failingRows, rows: finding.failedRows }, context)
      : undefined;
  const failure = check.severity === "warn" ? "warn" : "fail";
  return { ...found, status: outcome === "passed" ? "pass" : failure, sample } as const;
}

function couldNotRun(error: unknown) {
  if (isInterruption(error)) throw error;
  return {
    status: "error",
    message: `This check could not run: ${truncate(messageOf(error), 1000)}.`,
  } as const;
}

async function resultOf(
  compiled: Compiled,
  table: SealedTable,
  meter: Meter,
  context: Context,
): Promise<NewResult> {
  const { check, name } = compiled;
  const result = {
    name,
    table: table.name,
    column: "column" in check ? check.column : null,
    type: check.type,
    blocking: check.severity === "block",
    ...(compiled.faultColumn && { type: "readable", counted: false }),
    ...(await evaluate(compiled, table, meter, context).catch(couldNotRun)),
  };
  context.onResult?.(result);
  return result;
}

/** A table's row count, and which of some of its columns hold a NULL. */
async function countRows(meter: Meter, nulls: Map<string, Measure>) {
  const counts = await Promise.all([ROW_COUNT, ...nulls.values()].map(meter));
  const [rows = 0, ...values] = counts.map(({ value }) => Number(value));
  return { rows, withNulls: [...nulls.keys()].filter((_, at) => values[at] !== 0) };
}

async function checkTable(subject: TableToCheck, context: Context): Promise<CheckedTable> {
  const { table, checks, delta } = subject;
  // Comparing a delta with its whole table would cost as much as the table is large.
  const live = delta ? null : subject.live;
  const { engine, query } = context;
  const { dialect } = engine;
  // Spelled as `not_null` spells it, so that the scan counts a column once for both.
  const nullsIn = (columns: string[]) =>
    new Map(
      columns.map((name) => [
        name,
        { aggregate: dialect.aggregate("count", "*", `${dialect.identifier(name)} IS NULL`) },
      ]),
    );
  const kept = namesOf(table.columns).filter((name) => live?.columns.some((was) => was.name === name));
  const compiled = checks.map((planned) => compile(planned, subject, context));
  const meter = meterFor(query, fromTable(engine, table.name, tableOf(context, table.name).name), [
    ROW_COUNT,
    ...nullsIn(kept).values(),
    ...compiled.flatMap((entry) => ("probe" in entry ? [entry.rowCount, ...entry.probe.measures] : [])),
  ]);
  const compareWithLive = async () => {
    const after = await countRows(meter, nullsIn(kept));
    if (!live) return { rows: { before: null, after: after.rows }, gainedNulls: [] };
    const suspects = nullsIn(after.withNulls);
    const before = await countRows(meterFor(query, live.sql, [ROW_COUNT, ...suspects.values()]), suspects);
    return {
      rows: { before: before.rows, after: after.rows },
      gainedNulls:
        before.rows === 0 ? [] : after.withNulls.filter((name) => !before.withNulls.includes(name)),
    };
  };
  const [comparison, results] = await Promise.all([
    compareWithLive(),
    Promise.all(compiled.map((entry) => resultOf(entry, table, meter, context))),
  ]);
  const failing = compiled.flatMap((entry, at) =>
    "probe" in entry && entry.probe.failingRows && setsRowsAside(entry.check) && results[at]?.failedRows
      ? [{ name: entry.name, failingRows: entry.probe.failingRows }]
      : [],
  );
  const hasQuarantine = context.loaded.some(({ name, quarantine }) => name === table.name && quarantine);
  const withheld = delta && hasQuarantine ? await findWithheld(query, delta.rowId, failing) : [];
  return { ...subject, ...comparison, results, withheld };
}

/** Runs checks on a version. A check that cannot run is an `error` result; an unreadable table or an outage throws. */
export async function runChecks(tables: readonly TableToCheck[], run: CheckRun): Promise<CheckedTable[]> {
  const masking = maskingOf(run.definition);
  const finished = new AbortController();
  const limits = {
    timeoutMs: durationMs(run.definition.checkTimeout),
    signal: AbortSignal.any([run.signal, finished.signal]),
  };
  const context = { ...run, masking, query: queryQueue(run.engine, limits, mustRedact(masking)) };
  try {
    const checked = await Promise.all(tables.map((table) => checkTable(table, context)));
    run.signal.throwIfAborted();
    return checked;
  } finally {
    // If one table could not be read, the others' queries are of no more use.
    finished.abort();
  }
}
