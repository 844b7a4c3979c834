import { setTimeout as sleep } from "node:timers/promises";
import { describeDuration } from "@/lib/platform/duration";
import { truncate } from "@/lib/platform/text";
import { APPLICATION_NAME, type Session, select } from "./connection";

type Reader = { pid: number; transaction: string; user: string; ageMs: number | null; query: string | null };

const READER = `
  a.pid, l.virtualtransaction AS transaction, a.usename AS user,
  extract(epoch FROM clock_timestamp() - a.xact_start)::float8 * 1000 AS "ageMs",
  nullif(a.query, '<insufficient privilege>') AS query`;

/** Another role's query and start time show only with pg_read_all_stats. */
export function describeReaders(readers: readonly Reader[]): string {
  const described = readers.slice(0, 3).map(({ pid, user, ageMs, query }) => {
    const age = ageMs === null ? "" : `, open for ${describeDuration(ageMs)}`;
    // A statement that is not a query may hold a password.
    const text = query && /^\s*(select|with|table)\b/i.test(query) ? `: ${truncate(query, 120)}` : "";
    return `process ${pid} (role ${user}${age}${text})`;
  });
  return described.join(", ") + (readers.length > 3 ? ` and ${readers.length - 3} more` : "");
}

async function selectReaders(session: Session, text: string, values: unknown[]): Promise<Reader[]> {
  // Inside a transaction, pg_stat_activity would go on showing what it showed first.
  await session.query("SELECT pg_stat_clear_snapshot()");
  return select<Reader>(session, text, values);
}

/** Who holds a lock on these relations of a schema. */
export function lockHolders(session: Session, schema: string, names: readonly string[]): Promise<Reader[]> {
  return selectReaders(
    session,
    `SELECT DISTINCT ON (a.xact_start, a.pid) ${READER}
     FROM pg_locks l JOIN pg_stat_activity a ON a.pid = l.pid AND a.datid = l.database
     JOIN pg_class c ON c.oid = l.relation
     WHERE l.granted AND a.pid <> pg_backend_pid() AND a.datname = current_database()
       AND c.relnamespace = to_regnamespace(quote_ident($1)) AND c.relname = ANY($2)
     ORDER BY a.xact_start, a.pid`,
    [schema, names],
  );
}

/** Our own sessions are left out: they read at READ COMMITTED, and a long audit must delay no publish. */
function snapshotsOlderThan(session: Session, xid: string): Promise<Reader[]> {
  return selectReaders(
    session,
    `SELECT ${READER}
     FROM pg_stat_activity a JOIN pg_locks l ON l.pid = a.pid AND l.locktype = 'virtualxid' AND l.granted
     WHERE a.datname = current_database() AND a.usesysid IS NOT NULL
       AND NOT (a.usename = session_user AND a.application_name = $2)
       AND age(a.backend_xmin) >= age($1::xid8::xid)`,
    [xid, APPLICATION_NAME],
  );
}

/**
 * A transaction whose snapshot is older than the load would find the new tables empty, so wait for
 * those to end. Only the ones seen at the first look count: any later snapshot sees the rows, however
 * old some unrelated transaction makes it look. `keepWaiting` throws to give up.
 */
export async function outwaitOldSnapshots(
  session: Session,
  xid: string,
  keepWaiting: (cause: string) => Promise<void>,
): Promise<void> {
  let old = await snapshotsOlderThan(session, xid);
  for (let pauseMs = 10; old.length > 0; pauseMs = Math.min(pauseMs * 2, 500)) {
    await keepWaiting(`a transaction that began before the data was written: ${describeReaders(old)}`);
    await sleep(pauseMs);
    const waitingFor = new Set(old.map(({ transaction }) => transaction));
    old = (await snapshotsOlderThan(session, xid)).filter(({ transaction }) => waitingFor.has(transaction));
  }
}
