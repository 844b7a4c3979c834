import { conflict } from "@/lib/model/common/errors";
import type { ChangedTable } from "../store";
import type { Session } from "./connection";

// All tables or none means one transaction, and Postgres has one table of locks, of a fixed size, for all
// of its sessions. A transaction that fills it fails late, and makes other people's queries fail too.

type Locked = Pick<ChangedTable, "load" | "kind">;

/** As measured in its hungriest step, for a table with one index. Types and TOAST tables are locked too. */
const locksFor = ({ load, kind }: Locked): number => (load !== "swap" ? 13 : kind === "view" ? 10 : 7);

/** Adopting or ejecting a table takes about as many locks as publishing a delta. */
export const MOVED: Locked = { load: "replace" };

export async function refuseTooManyLocks(session: Session, tables: readonly Locked[]): Promise<void> {
  const needed = tables.reduce((sum, table) => sum + locksFor(table), 0);
  const [setting = 0, sessions = 1] = await session.values<number>(
    `SELECT unnest(ARRAY[current_setting('max_locks_per_transaction')::int, sum(setting::int)::int]) FROM pg_settings
     WHERE name IN ('max_connections', 'max_prepared_transactions', 'max_worker_processes', 'max_wal_senders')`,
  );
  if (needed <= setting * sessions) return;
  // Twice as many leave room for more indexes, and for other sessions.
  const enough = 64 * Math.ceil((2 * needed) / sessions / 64);
  throw conflict(
    "too_many_locks",
    `${tables.length} tables need about ${needed} locks in one transaction, and this Postgres has room for ` +
      `${setting * sessions}. Raise its \`max_locks_per_transaction\` from ${setting} to ${enough} and restart it, ` +
      "or publish fewer tables together.",
  );
}
