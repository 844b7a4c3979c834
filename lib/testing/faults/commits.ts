import type { Tap } from "../tripwire";

/** `what` names the changes, such as `UPDATE publishes, INSERT actions`, and holds no ids. */
export type Commit = { what: string; moment: "before" | "after" };

const WRITE =
  /(?<!\b(?:FOR|DO|KEY) )\b(INSERT|UPDATE|DELETE)(?: INTO| FROM)?\s+(?:"?\w+"?\.)?"?(\w+)|\b(CREATE|DROP) (?:OR REPLACE )?(SCHEMA|VIEW)\b|\b(add_job)\(/gi;
/** The reply to a statement that touched no row, such as a poll of an empty queue. */
const NO_ROWS = /C\0\0\0.(INSERT 0|UPDATE|DELETE|SELECT) 0\0/s;
const HEARTBEAT = /\bworkers\b/;

function writesIn(sql: string): string[] {
  if (HEARTBEAT.test(sql)) return [];
  return [...sql.matchAll(WRITE)].map(([, verb, table, ddl, kind, call]) =>
    verb ? `${verb.toUpperCase()} ${table?.replace(/_[0-9a-f]{16}$/, "")}` : (call ?? `${ddl} ${kind}`),
  );
}

/** Reads the statements that a client runs out of the bytes that it sends to Postgres. */
function statementReader(): (data: Buffer) => string[] {
  const prepared = new Map<string, string>();
  let unread = Buffer.alloc(0);
  // Only the first message has no byte for its type.
  let lengthAt = 0;
  return (data) => {
    const statements: string[] = [];
    unread = Buffer.concat([unread, data]);
    while (unread.length >= lengthAt + 4 && unread.length >= lengthAt + unread.readInt32BE(lengthAt)) {
      const end = lengthAt + unread.readInt32BE(lengthAt);
      const type = unread.toString("latin1", 0, lengthAt);
      const [first = "", second = ""] = unread.toString("latin1", lengthAt + 4, end).split("\0", 2);
      if (type === "Q") statements.push(first);
      if (type === "P") prepared.set(first, second);
      if (type === "B") statements.push(prepared.get(second) ?? "");
      unread = unread.subarray(end);
      lengthAt = 1;
    }
    return statements;
  };
}

/**
 * A tap that tells `strikes` of each message that commits a change, before Postgres sees it and again
 * before the client sees its answer. If that gives true, the message or the answer is lost.
 */
export function commitTap(strikes: (commit: Commit) => boolean): Tap {
  const statementsIn = statementReader();
  let isInTransaction = false;
  let done: string[] = [];
  let sent: string[] = [];
  const passes = (moment: Commit["moment"]): boolean => {
    const what = [...new Set([...done, ...sent])].join(", ");
    return isInTransaction || !what || !strikes({ what, moment });
  };
  return {
    request(data) {
      const sql = statementsIn(data).join(";");
      if (!sql) return true;
      done = isInTransaction && sql !== "ROLLBACK" ? [...done, ...sent] : [];
      sent = writesIn(sql);
      if (/(^|;)\s*BEGIN\b/.test(sql)) isInTransaction = true;
      if (/\b(COMMIT|ROLLBACK)\s*$/.test(sql)) isInTransaction = false;
      return passes("before");
    },
    reply(data) {
      if (NO_ROWS.test(data.toString("latin1"))) sent = [];
      const isPassed = passes("after");
      if (!isInTransaction) [done, sent] = [[], []];
      return isPassed;
    },
  };
}
