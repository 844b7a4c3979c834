import { execute, type Session, select } from "../connection";
import { quote } from "../names";
import { familyOf, type Load, liveSql } from "./load";

export type Trigger = { table: string; name: string; isBeforeRow: boolean; isAlways: boolean };

/** The triggers that a write to a live table fires, those of its partitions included. */
export function triggersOf(session: Session, load: Load): Promise<Trigger[]> {
  const ROW_BEFORE = 3;
  return select<Trigger>(
    session,
    `SELECT tgrelid::regclass::text AS table, tgname AS name, tgtype & $1 = $1 AS "isBeforeRow",
            tgenabled = 'A' AS "isAlways"
     FROM pg_trigger
     WHERE tgrelid IN ${familyOf(liveSql(load))} AND tgenabled IN ('O', 'A') AND (NOT tgisinternal OR tgconstraint = 0)`,
    [ROW_BEFORE],
  );
}

/** Other writers are locked out, so none of them ever finds a trigger off. */
export async function withoutTriggers<T>(
  session: Session,
  triggers: readonly Trigger[],
  work: () => Promise<T>,
): Promise<T> {
  const turn = (state: (trigger: Trigger) => string) =>
    execute(
      session,
      triggers.map((one) => `ALTER TABLE ONLY ${one.table} ${state(one)} TRIGGER ${quote(one.name)}`),
    );
  await turn(() => "DISABLE");
  const result = await work();
  await turn(({ isAlways }) => (isAlways ? "ENABLE ALWAYS" : "ENABLE"));
  return result;
}

/** Rows inserted or updated, and rows inserted less those deleted. A row that changes partition counts the same in both. */
export type Writes = { written: number; gained: number; isCounted?: boolean };

/** Postgres's running count of what this session has written to a live table, through triggers too. */
export async function countWrites(session: Session, load: Load): Promise<Writes> {
  const [writes] = await select<Writes>(
    session,
    `SELECT sum(pg_stat_get_xact_tuples_inserted(oid) + pg_stat_get_xact_tuples_updated(oid))::float8 AS written,
            sum(pg_stat_get_xact_tuples_inserted(oid) - pg_stat_get_xact_tuples_deleted(oid))::float8 AS gained,
            current_setting('track_counts')::boolean AS "isCounted"
     FROM ${familyOf(liveSql(load))} AS family`,
  );
  return writes ?? { written: 0, gained: 0 };
}
