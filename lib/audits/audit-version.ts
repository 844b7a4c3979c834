import type { Definition } from "@/lib/pipelines/definition";
import { durationMs } from "@/lib/platform/duration";
import { messageOf } from "@/lib/platform/errors";
import { listNames } from "@/lib/platform/text";
import type { Change, Store, TableInspection, Version, Watch } from "@/lib/stores/store";
import type { Column } from "@/lib/stores/views";
import { type AuditPlan, type PlannedCheck, planAudit } from "./plan";
import type { NewResult } from "./results";
import { runChecks } from "./run-checks";
import { compareSchemas, describeChange, isAllowed } from "./schema-changes";

export type AuditSubject = { store: Store; definition: Definition; target: string; version: Version };

export type AuditedTable = {
  name: string;
  load: string;
  rowsBefore: number | null;
  rowsAfter: number | null;
  columnsBefore: Column[] | null;
  columnsAfter: Column[];
  sqlBefore: string | null;
};

export type Audited = { tables: AuditedTable[]; results: NewResult[] };

/** What stands in the way without being a check. It has a result only when it does stand in the way. */
function obstacle(
  result: Pick<NewResult, "name" | "table" | "type" | "status" | "message" | "column">,
): NewResult {
  return { blocking: true, counted: false, waivable: false, ...result };
}

export function changeOf({ definition, target, version }: Omit<AuditSubject, "store">): Change {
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

function schemaResults(
  { definition }: AuditSubject,
  { name: table, live, obstacles }: TableInspection,
  columns: Column[],
) {
  const policy = definition.schemaChanges;
  const refused = compareSchemas(live?.columns ?? columns, columns).filter(
    (change) => !isAllowed(change, policy),
  );
  return [
    ...refused.map((change) => ({
      ...obstacle({
        name: `schema_${change.column}`,
        table,
        column: change.column,
        type: "schema",
        status: "fail",
      }),
      message: `${describeChange(change)}, which \`schemaChanges: ${policy}\` does not allow.`,
      waivable: true,
    })),
    ...(obstacles.length > 0
      ? [
          obstacle({
            name: "can_publish",
            table,
            type: "can_publish",
            status: "fail",
            message: obstacles.join(" "),
          }),
        ]
      : []),
  ];
}

async function inspectAndCheck(subject: AuditSubject, checks: PlannedCheck[], watch: Watch) {
  const { store, definition, version } = subject;
  const change = changeOf(subject);
  const inspections = await store.inspect(change, definition.name);
  const tables = inspections.map((inspection) => ({
    inspection,
    table: version.tables.find(({ name }) => name === inspection.name) ?? {
      name: inspection.name,
      columns: [],
    },
    liveSql: inspection.live?.sql ?? null,
    checks: checks.filter(({ table }) => table === inspection.name),
  }));
  const checked = await runChecks(tables, store.engine(change), durationMs(definition.checkTimeout), watch);
  return tables.map((table, index) => ({
    ...table,
    rows: checked[index]?.rows,
    results: checked[index]?.results ?? [],
  }));
}

/** Judges a sealed version by its definition. It fails closed: what cannot be audited gets a blocking result. */
export async function auditVersion(subject: AuditSubject, watch: Watch): Promise<Audited> {
  const plan = planAudit(subject.definition, subject.version);
  try {
    const audited = await inspectAndCheck(subject, plan.checks, watch);
    return {
      tables: audited.map(({ inspection, table, rows }) => ({
        name: table.name,
        load: plan.tables.find(({ name }) => name === table.name)?.load ?? "swap",
        rowsBefore: rows?.before ?? null,
        rowsAfter: rows?.after ?? null,
        columnsBefore: inspection.live?.columns ?? null,
        columnsAfter: table.columns,
        sqlBefore: inspection.live?.sql ?? null,
      })),
      results: [
        ...missingTables(subject, plan),
        ...audited.flatMap(({ inspection, table, results }) => [
          ...schemaResults(subject, inspection, table.columns),
          ...results,
        ]),
      ],
    };
  } catch (error) {
    watch.signal.throwIfAborted();
    return auditFailure(error);
  }
}

export function auditFailure(error: unknown): Audited {
  const message = `The audit could not run: ${messageOf(error).replace(/\.$/, "")}.`;
  return {
    tables: [],
    results: [obstacle({ name: "audit", table: null, type: "audit", status: "error", message })],
  };
}

/** Runs some of a version's checks again. */
export async function recheck(
  subject: AuditSubject,
  wanted: readonly { table: string | null; name: string }[],
  watch: Watch,
): Promise<NewResult[]> {
  const checks = planAudit(subject.definition, subject.version).checks.filter((check) =>
    wanted.some(({ table, name }) => table === check.table && name === check.name),
  );
  return (await inspectAndCheck(subject, checks, watch)).flatMap(({ results }) => results);
}
