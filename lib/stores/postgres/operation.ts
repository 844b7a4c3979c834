import { setTimeout as sleep } from "node:timers/promises";
import { durationMs } from "@/lib/platform/duration";
import { messageOf } from "@/lib/platform/errors";
import type { Opaque, Operation, Outcome, Watch } from "../store";
import type { PostgresConfig } from "./config";
import {
  BEGIN,
  DEADLOCK,
  inTransaction,
  isPassingFault,
  LOCK_NOT_AVAILABLE,
  lockName,
  QUERY_CANCELED,
  type Session,
  select,
  sqlState,
  withSession,
} from "./connection";
import { ensureLedger } from "./ledger";
import { literal } from "./names";
import { describeReaders, lockHolders } from "./readers";

type Refused = Extract<Outcome, { kind: "refused" }>;

/** Thrown to end an operation's transaction with nothing changed. */
export class Refusal extends Error {
  constructor(
    readonly fault: Refused["fault"],
    reason: string,
  ) {
    super(reason);
  }
}

export type Steps = {
  /** Slow work that keeps no reader waiting. */
  prepare?(session: Session, keepWaiting: (cause: string) => Promise<void>): Promise<void>;
  /** The statements that need exclusive locks. Asked for again before each try. */
  finish(session: Session): Promise<{ statements: string[]; receipt: Opaque }>;
};

const FENCED: Refused = {
  kind: "refused",
  fault: "passing",
  reason: "The operation was interrupted before it took effect.",
};

/** Inserts the receipt rather than look for it: a SELECT misses an operation that is still in flight. */
async function claimReceipt(session: Session, id: string, applied: boolean): Promise<Outcome | "claimed"> {
  const inserted = await session.query(
    "INSERT INTO tidegate.receipts (operation, applied) VALUES ($1, $2) ON CONFLICT DO NOTHING",
    [id, applied],
  );
  if (inserted.rowCount === 1) return "claimed";
  const receipt = await findReceipt(session, id);
  return receipt ? { kind: "applied", receipt } : FENCED;
}

export async function findReceipt(session: Session, id: string): Promise<Opaque | undefined> {
  const [row] = await select<{ details: Opaque }>(
    session,
    "SELECT details FROM tidegate.receipts WHERE operation = $1 AND applied",
    [id],
  );
  return row?.details;
}

/**
 * Readers take their locks in any order, so ours can deadlock with theirs. Giving up well inside
 * `deadlock_timeout` (1 s by default) makes sure that we are the side that yields. The limit is on
 * the whole block, since `lock_timeout` counts for each lock apart.
 */
function guardedBlock(statements: readonly string[], tries: number): string {
  const budgetMs = Math.round(Math.min(50 * 1.1 ** tries, 400) + statements.length);
  const body = statements.map((statement) => `EXECUTE ${literal(statement)};`).join("\n");
  return `SAVEPOINT guarded;
          SET LOCAL statement_timeout = ${budgetMs};
          DO ${literal(`BEGIN ${body} END`)};
          SET LOCAL statement_timeout = 0;
          COMMIT`;
}

function waiter(config: PostgresConfig, watch: Watch): (cause: string) => Promise<void> {
  const deadline = Date.now() + durationMs(config.publishTimeout);
  let nextWord = Date.now() + 500;
  return async (cause) => {
    if (watch.signal.aborted)
      throw new Refusal("passing", "Tidegate stopped while it was waiting for readers.");
    if (Date.now() > deadline) {
      throw new Refusal(
        "lasting",
        `Gave up after waiting ${config.publishTimeout} (publishTimeout) for ${cause}.`,
      );
    }
    if (Date.now() < nextWord) return;
    nextWord = Date.now() + 1000;
    await watch.progress(`Waiting for ${cause}.`);
  };
}

/** Runs an operation as one transaction, with its receipt. */
export async function applyOperation(
  config: PostgresConfig,
  operation: Operation,
  watch: Watch,
  steps: Steps,
): Promise<Outcome> {
  const keepWaiting = waiter(config, watch);
  const tables = operation.tables.map(({ name }) => name);
  let mayHaveCommitted = false;

  const transact = async (session: Session): Promise<Outcome> => {
    await session.query(BEGIN);
    await ensureLedger(session);
    const earlier = await claimReceipt(session, operation.id, true);
    if (earlier !== "claimed") {
      await session.query("ROLLBACK");
      return earlier;
    }
    await lockName(session, `target ${operation.target}`);
    await steps.prepare?.(session, keepWaiting);

    for (let tries = 0; ; tries += 1) {
      const { statements, receipt } = await steps.finish(session);
      const record = `UPDATE tidegate.receipts SET details = ${literal(JSON.stringify(receipt))}
                      WHERE operation = ${literal(operation.id)}`;
      try {
        mayHaveCommitted = true;
        await session.query(guardedBlock([...statements, record], tries));
        return { kind: "applied", receipt };
      } catch (error) {
        // That the savepoint is still there proves that nothing was committed.
        await session.query("ROLLBACK TO guarded; RELEASE guarded").catch(() => Promise.reject(error));
        mayHaveCommitted = false;
        if (![QUERY_CANCELED, LOCK_NOT_AVAILABLE, DEADLOCK].includes(sqlState(error) ?? "")) throw error;
      }
      const holders = await lockHolders(session, operation.target, tables);
      await keepWaiting(
        `readers of \`${operation.target}\`${holders.length ? `: ${describeReaders(holders)}` : ""}`,
      );
      await sleep(Math.random() * Math.min(10 * 1.3 ** tries, 1500));
    }
  };

  try {
    return await withSession(config, transact);
  } catch (error) {
    if (error instanceof Refusal) return { kind: "refused", fault: error.fault, reason: error.message };
    if (mayHaveCommitted) return { kind: "unknown", cause: messageOf(error) };
    const fault = isPassingFault(error) ? "passing" : "lasting";
    return { kind: "refused", fault, reason: `Postgres did not make the change: ${messageOf(error)}.` };
  }
}

export async function resolveOperation(config: PostgresConfig, operation: Operation): Promise<Outcome> {
  try {
    return await inTransaction(config, async (session) => {
      await ensureLedger(session);
      await session.query("SET LOCAL lock_timeout = '5s'");
      const found = await claimReceipt(session, operation.id, false);
      return found === "claimed" ? FENCED : found;
    });
  } catch (error) {
    const inFlight = sqlState(error) === LOCK_NOT_AVAILABLE;
    return {
      kind: "unknown",
      cause: inFlight ? "its transaction is still open in the store" : messageOf(error),
    };
  }
}
