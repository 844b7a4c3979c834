import { once } from "es-toolkit";
import pLimit from "p-limit";
import type { NewResult } from "@/lib/model/audits/results";
import { durationMs } from "@/lib/model/common/duration";
import { messageOf } from "@/lib/model/common/errors";
import { causeOf } from "@/lib/model/common/quoted";
import type { FollowedTable } from "@/lib/model/pipelines/dbt/followed";
import type { TableDefinition } from "@/lib/model/pipelines/definition";
import { tablesById } from "@/lib/model/pipelines/table-id";
import { type Audited, type AuditedTable, type AuditSubject, changeOf } from "../audit-version";
import { isInterruption } from "../checks/interruption";
import { planAudit } from "../checks/plan";
import { type Examination, examineTable } from "./examine-table";
import { usualLoad } from "./judge/scenes";
import type { TableSides } from "./measure/measure-table";
import { FEWEST_LIVE_ROWS, FEWEST_NEW_ROWS, FEWEST_SCALED_ROWS } from "./measure/measures";
import type { Profile } from "./signal";

const TABLES_AT_ONCE = 2;
const OF_SIZE = ["partial", "volume"];

export type Examined = { table: AuditedTable } & (Examination | { fault: string });

/** A key pairs rows only if it holds. With no key declared, a column that was checked to be unique serves. */
function pairingKey(subject: AuditSubject, { name, key }: TableDefinition, results: readonly NewResult[]) {
  const followed: FollowedTable[] = tablesById(subject.definition);
  if (followed.find((table) => table.name === name)?.manifest?.hasTestedKey) return key;
  const outcomes = planAudit(subject.definition, subject.version).checks.flatMap(
    ({ table, name: called, check }) => {
      if (table !== name || (check.type !== "unique" && check.type !== "not_null") || check.where) return [];
      const result = results.find((one) => one.table === name && one.name === called);
      const columns = check.column ? [check.column] : ("columns" in check && check.columns) || [];
      return { type: check.type, columns, holds: result?.status === "pass" && !result.failedRows };
    },
  );
  const isFilled = (column: string) =>
    outcomes.some(({ type, columns, holds }) => type === "not_null" && holds && columns[0] === column);
  const keys = outcomes.filter(
    ({ type, columns, holds }) => type === "unique" && holds && columns.every(isFilled),
  );
  return (keys.find(({ columns }) => columns.every((column) => key?.includes(column))) ?? keys[0])?.columns;
}

/**
 * Looks for what is unusual in each table that has enough rows to tell. The others cost no query. Only an
 * interruption throws: any other failure is that table's `fault`.
 */
export async function examineVersion(
  subject: AuditSubject,
  { tables, results }: Audited,
  historyOf: (table: string) => Promise<Profile[]>,
  signal: AbortSignal,
): Promise<Examined[]> {
  const { store, definition, version } = subject;
  const candidates = tables.filter(({ sqlBefore, rowsBefore, load, isSame }) => {
    return sqlBefore && !isSame && (load !== "swap" || (rowsBefore ?? 0) >= FEWEST_SCALED_ROWS);
  });
  if (candidates.length === 0) return [];
  const change = changeOf(subject, tables);
  const engine = store.engine(change);
  const limits = { timeoutMs: durationMs(definition.checkTimeout), signal };
  const reader = {
    dialect: engine.dialect,
    rows: async (sql: string) => (await engine.query(sql, limits)).rows,
  };
  const inspections = once(() => store.inspect(change, definition.name));
  const planned = planAudit(definition, version).tables;

  async function sidesOf(table: AuditedTable, own: TableDefinition): Promise<TableSides> {
    const { name, sqlBefore, sqlAfter, columnsBefore, columnsAfter, rowsBefore, rowsAfter, withheld } = table;
    const before = { sql: sqlBefore ?? "", columns: columnsBefore ?? [], count: rowsBefore ?? 0 };
    const count = (rowsAfter ?? 0) - withheld.length;
    const after = { sql: sqlAfter ?? engine.table(name), columns: columnsAfter, count };
    const live = sqlAfter ? (await inspections()).find((one) => one.name === name)?.live : null;
    const whole = live ? { ...live, isIndexed: own.load === "upsert" } : undefined;
    return { before, after, whole, key: pairingKey(subject, own, results) };
  }

  async function examine(table: AuditedTable): Promise<Examined[]> {
    const own = planned.find(({ name }) => name === table.name);
    const history = await historyOf(table.name);
    const usual = usualLoad(history);
    const size = Math.max(table.rowsAfter ?? 0, table.rowsBefore ?? 0);
    if (!own || size === 0 || (size < FEWEST_NEW_ROWS && usual < FEWEST_LIVE_ROWS)) return [];
    try {
      const found = await examineTable(reader, await sidesOf(table, own), history, own.checks);
      if (!found) return [];
      const unusual = found.unusual.filter(({ kind }) => !(version.isCut && OF_SIZE.includes(kind)));
      return [{ table, ...found, unusual }];
    } catch (error) {
      signal.throwIfAborted();
      if (isInterruption(error)) throw error;
      // The engines' own words begin like this. A store's may quote a value, and a hold is never erased.
      const message = messageOf(error);
      return [{ table, fault: message.startsWith("it ") ? message : causeOf(message) }];
    }
  }

  const inTurn = pLimit(TABLES_AT_ONCE);
  return (await Promise.all(candidates.map((table) => inTurn(examine, table)))).flat();
}
