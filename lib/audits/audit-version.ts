import type { Definition } from "@/lib/pipelines/definition";
import { messageOf } from "@/lib/platform/errors";
import { listNames } from "@/lib/platform/text";
import type { Change, Store, TableInspection, Version } from "@/lib/stores/store";
import type { Column } from "@/lib/stores/views";
import type { History } from "./anomaly/probe";
import { maskingOf } from "./masking";
import { type AuditPlan, type PlannedCheck, planAudit } from "./plan";
import type { NewResult, SchemaChange } from "./results";
import { type CheckedTable, type CheckRun, runChecks } from "./run-checks";
import { absentSensitive } from "./samples";
import { compareSchemas } from "./schema/changes";
import { describeReaders } from "./schema/readers";
import { schemaResults } from "./schema/results";

export type AuditSubject = {
  store: Store;
  definition: Definition;
  target: string;
  version: Version;
  history: History;
};

export type AuditWatch = Pick<CheckRun, "signal" | "onResult">;

export type AuditedTable = {
  name: string;
  load: string;
  rowsBefore: number | null;
  rowsAfter: number | null;
  columnsBefore: Column[] | null;
  columnsAfter: Column[];
  sqlBefore: string | null;
  schemaChanges: SchemaChange[];
};

export type Audited = { tables: AuditedTable[]; results: NewResult[] };

/** What stands in the way without being a check. It has a result only when it does stand in the way. */
function obstacle(
  result: Pick<NewResult, "name" | "table" | "type" | "status" | "message" | "column">,
): NewResult {
  return { blocking: true, counted: false, waivable: false, ...result };
}

export function changeOf({
  definition,
  target,
  version,
}: Pick<AuditSubject, "definition" | "target" | "version">): Change {
  return {
    target,
    version,
    tables: planAudit(definition, version).tables.map(({ checks: _, ...table }) => table),
  };
}

function missingTables({ definition, version }: AuditSubject, plan: AuditPlan): NewResult[] {
  const held =
    version.tables.length > 0
      ? `It holds ${listNames(version.tables.map(({ name }) => name))}.`
      : "It is empty.";
  const missing = (table: string | null, message: string): NewResult =>
    obstacle({
      name: "table_present",
      table,
      type: "table_present",
      status: "missing",
      message: `${message} ${held}`,
    });
  if (definition.missingTables === "block" && plan.missing.length > 0) {
    return plan.missing.map((table) => missing(table, `\`${table}\` is not on the branch.`));
  }
  return plan.tables.length === 0 ? [missing(null, "The branch has none of this pipeline's tables.")] : [];
}

function storeObstacles({ name: table, obstacles }: TableInspection): NewResult[] {
  if (obstacles.length === 0) return [];
  return [
    obstacle({
      name: "can_publish",
      table,
      type: "can_publish",
      status: "fail",
      message: obstacles.join(" "),
    }),
  ];
}

function maskingWarnings({ definition }: AuditSubject, { table }: CheckedTable): NewResult[] {
  const absent = absentSensitive(maskingOf(definition), table);
  if (absent.length === 0) return [];
  const message = `\`sensitive\` lists ${listNames(absent)}, which this table lacks. Its checks keep no failing rows until the list is right.`;
  const name = "sensitive_columns";
  return [{ name, table: table.name, type: name, status: "warn", blocking: false, counted: false, message }];
}

function check(
  subject: AuditSubject,
  tables: readonly Pick<TableInspection, "name" | "live">[],
  checks: PlannedCheck[],
  watch: AuditWatch,
): Promise<CheckedTable[]> {
  const toCheck = tables.map(({ name, live }) => ({
    table: subject.version.tables.find((table) => table.name === name) ?? { name, columns: [] },
    live,
    checks: checks.filter(({ table }) => table === name),
  }));
  return runChecks(toCheck, { ...subject, ...watch, engine: subject.store.engine(changeOf(subject)) });
}

async function auditTables(subject: AuditSubject, watch: AuditWatch): Promise<Audited> {
  const { store, definition, target, version } = subject;
  const plan = planAudit(definition, version);
  const inspections = await store.inspect(changeOf(subject), definition.name);
  const audited: Audited = {
    tables: [],
    results: [...missingTables(subject, plan), ...inspections.flatMap(storeObstacles)],
  };
  for (const checked of await check(subject, inspections, plan.checks, watch)) {
    const { table, live, rows, gainedNulls } = checked;
    const { name, columns } = table;
    const changes = compareSchemas(live?.columns ?? columns, columns, gainedNulls);
    const readersOf = (column: string) => describeReaders(store.dataset(target, name), column);
    audited.tables.push({
      name,
      load: plan.tables.find((planned) => planned.name === name)?.load ?? "swap",
      rowsBefore: rows.before,
      rowsAfter: rows.after,
      columnsBefore: live?.columns ?? null,
      columnsAfter: columns,
      sqlBefore: live?.sql ?? null,
      schemaChanges: changes,
    });
    audited.results.push(
      ...(await schemaResults(
        { name, changes, notNull: live?.notNull },
        definition.schemaChanges,
        readersOf,
      )),
      ...checked.results,
      ...maskingWarnings(subject, checked),
    );
  }
  return audited;
}

/** Judges a sealed version by its definition. It fails closed: what cannot be audited gets a blocking result. */
export function auditVersion(subject: AuditSubject, watch: AuditWatch): Promise<Audited> {
  return auditTables(subject, watch).catch((error: unknown) => {
    watch.signal.throwIfAborted();
    return auditFailure(error);
  });
}

/** The result of an audit that did not reach its end. No waiver gets past it. */
export function stoppedAudit(message: string): NewResult {
  return obstacle({ name: "audit", table: null, type: "audit", status: "error", message });
}

export function auditFailure(error: unknown): Audited {
  return {
    tables: [],
    results: [stoppedAudit(`The audit could not run: ${messageOf(error).replace(/\.$/, "")}.`)],
  };
}

/** Runs some of a version's checks again. */
export async function recheck(
  subject: AuditSubject,
  wanted: readonly { table: string | null; name: string }[],
  watch: AuditWatch,
): Promise<NewResult[]> {
  const { store, definition, version } = subject;
  const checks = planAudit(definition, version).checks.filter((planned) =>
    wanted.some(({ table, name }) => table === planned.table && name === planned.name),
  );
  const inspections = await store.inspect(changeOf(subject), definition.name);
  const tables = inspections.filter(({ name }) => checks.some(({ table }) => table === name));
  return (await check(subject, tables, checks, watch)).flatMap(({ results }) => results);
}

export async function auditAfterPublish(subject: AuditSubject, signal: AbortSignal): Promise<NewResult[]> {
  const checks = planAudit(subject.definition, subject.version).afterPublish;
  const tables = [...new Set(checks.map(({ table }) => table))].map((name) => ({ name, live: null }));
  return (await check(subject, tables, checks, { signal })).flatMap(({ results }) => results);
}
