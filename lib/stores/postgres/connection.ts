import { setTimeout as sleep } from "node:timers/promises";
import { retry } from "es-toolkit";
import pg from "pg";
import { AppError, conflict, messageOf } from "@/lib/model/common/errors";
import { Pool, patienceOf } from "@/lib/platform/db/connect";
import { isPostgresAway } from "@/lib/platform/db/faults";
import { idleBackends, watchForLostAnswers } from "@/lib/platform/db/lost-answers";
import { StoreBusy } from "../busy";
import { StoreOutage } from "../outage";
import type { PostgresConfig } from "./config";
import { describeHolders, lockHolders } from "./readers";

const APPLICATION_NAME = "tidegate";

function sessionOf(client: pg.PoolClient, config: PostgresConfig) {
  const arrays = async <Row extends unknown[]>(text: string, values?: unknown[]) =>
    (await client.query<Row>({ text, values, rowMode: "array" })).rows;
  return {
    config,
    query: client.query.bind(client),
    select: async <Row extends pg.QueryResultRow>(text: string, values?: unknown[]): Promise<Row[]> =>
      (await client.query<Row>(text, values)).rows,
    /** The first column of each row. */
    values: async <Value = string>(text: string, values?: unknown[]): Promise<Value[]> =>
      (await arrays<[Value]>(text, values)).map(([value]) => value),
    /** The second column of each row, by its first. */
    lookup: async <Value = string>(text: string, values?: unknown[]) =>
      new Map(await arrays<[string, Value]>(text, values)),
    /**
     * Under a bare LIMIT, Postgres bets on an early hit and joins row by row, which is quadratic when there is none.
     * A materialized query is planned for all of its rows, and is still read only as far as the first.
     */
    async exists(query: string, values?: unknown[]): Promise<boolean> {
      const first = `WITH found AS MATERIALIZED (SELECT FROM (${query}) AS one) SELECT FROM found LIMIT 1`;
      return (await arrays(first, values)).length > 0;
    },
    async execute(statements: readonly string[]): Promise<void> {
      if (statements.length > 0) await client.query(statements.join(";\n"));
    },
  };
}
export type Session = ReturnType<typeof sessionOf>;

/** How long a caller waits to hear whether a server that hung is back. */
const GLANCE_MS = 500;

/** While `hangs`, callers are turned away at once, so that a store that hangs ties up no workers. */
type Link = { pool: pg.Pool; hangs: boolean; asking?: Promise<void> };

const links = new Map<string, Link>();

function createLink(url: string): Link {
  const pool = new Pool(url, {
    application_name: APPLICATION_NAME,
    max: 24,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  });
  const link: Link = { pool, hangs: false };
  watchForLostAnswers(pool, url, () => {
    link.hangs = true;
  });
  links.set(url, link);
  return link;
}

class StoreHangs extends StoreOutage {}

async function borrow({ url }: PostgresConfig): Promise<pg.PoolClient> {
  const link = links.get(url) ?? createLink(url);
  if (link.hangs) {
    link.asking ??= idleBackends(url, []).then((answer) => {
      Object.assign(link, { hangs: answer === null, asking: undefined });
    });
    await Promise.race([link.asking, sleep(GLANCE_MS)]);
    if (link.hangs) throw new StoreHangs("it has stopped answering");
  }
  const began = performance.now();
  return link.pool.connect().catch((error: unknown) => {
    // A timer may fire a moment early.
    if (performance.now() - began > patienceOf(url) * 0.9) link.hangs = true;
    throw error;
  });
}

/** Ends the transaction of work that met a lock, and says who has it. */
async function obstacleOf(client: pg.PoolClient, error: unknown): Promise<string> {
  await client.query("ROLLBACK");
  if (error instanceof StoreBusy) return error.obstacle;
  // Postgres does not say which lock it was. Only this kind keeps out a plain read.
  return describeHolders(
    "a lock in the store",
    await lockHolders(client, { modes: ["AccessExclusiveLock"] }),
  );
}

/** The message, "out of shared memory", names no cause. The hint has the setting in every language. */
const isOutOfLocks = (error: unknown): boolean =>
  error instanceof pg.DatabaseError && Boolean(error.hint?.includes("max_locks_per_transaction"));

const OUT_OF_LOCKS =
  "Postgres has run out of room for locks. Raise its `max_locks_per_transaction` and restart it, or publish fewer tables together";

/**
 * Lends a connection. Work that times out on a lock throws `StoreBusy`. After any other failure the
 * connection is closed, since its state is not known.
 */
export async function withSession<T>(
  config: PostgresConfig,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  let client: pg.PoolClient | undefined;
  try {
    client = await borrow(config);
    const result = await work(sessionOf(client, config));
    client.release();
    return result;
  } catch (error) {
    const isBusy = error instanceof StoreBusy || sqlState(error) === LOCK_NOT_AVAILABLE;
    const obstacle = isBusy && client && (await obstacleOf(client, error).catch(() => undefined));
    client?.release(!obstacle);
    if (isBusy) throw new StoreBusy(obstacle || "a lock in the store", config.publishTimeout);
    if (isOutOfLocks(error)) throw conflict("too_many_locks", OUT_OF_LOCKS);
    throw isPostgresAway(error) ? new StoreOutage(messageOf(error)) : error;
  }
}

export const LOCK_TIMEOUT = "'200ms'";

// With this search path the catalog gives qualified names, and nothing that a writer made can stand
// in for a built-in function. The last setting frees our locks if this process freezes.
export const BEGIN = `
  BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL search_path = pg_catalog, pg_temp;
  SET LOCAL statement_timeout = 0;
  SET LOCAL jit = off;
  SET LOCAL lock_timeout = ${LOCK_TIMEOUT};
  SET LOCAL idle_in_transaction_session_timeout = '30s'`;

export function inTransaction<T>(config: PostgresConfig, work: (session: Session) => Promise<T>): Promise<T> {
  return withSession(config, async (session) => {
    await session.query(BEGIN);
    const result = await work(session);
    await session.query("COMMIT");
    return result;
  });
}

/** Takes turns, until the transaction ends, with every Tidegate that names the same thing. */
export async function lockName(session: Session, name: string): Promise<void> {
  // No one but Tidegate queues for these, so the wait may be longer.
  await session.query(
    `SET LOCAL lock_timeout = '2s';
     SELECT pg_advisory_xact_lock(hashtextextended(${pg.escapeLiteral(`tidegate:${name}`)}, 0));
     SET LOCAL lock_timeout = ${LOCK_TIMEOUT}`,
  );
}

/** The SQLSTATE of an error that the server reported, as opposed to a lost connection. */
export function sqlState(error: unknown): string | undefined {
  return error instanceof pg.DatabaseError ? error.code : undefined;
}

export const LOCK_NOT_AVAILABLE = "55P03";
export const QUERY_CANCELED = "57014";
export const DEADLOCK = "40P01";

/** Lost connections, clashes with other transactions, a lack of resources, a server going down. */
export function isTransient(error: unknown): boolean {
  const state = sqlState(error);
  if (state === undefined) return !(error instanceof AppError);
  return state === LOCK_NOT_AVAILABLE || /^(08|40|53|57)/.test(state);
}

/** For work that changes nothing that a consumer sees. A time limit is no transient fault, nor is a wrong answer. */
export function retrying<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const shouldRetry = (error: unknown): boolean =>
    isTransient(error) &&
    sqlState(error) !== QUERY_CANCELED &&
    !(error instanceof StoreHangs || error instanceof StoreBusy);
  return retry(work, { retries: 3, delay: (tries) => Math.min(250 * 4 ** tries, 3000), shouldRetry, signal });
}

/** Runs `work` and takes it back. Gives `ifRefused` if Postgres would not do it. */
export async function tryAndUndo<T>(session: Session, work: () => Promise<T>, ifRefused: T): Promise<T> {
  await session.query("SAVEPOINT trying");
  const result = await work().catch((error: unknown) =>
    isTransient(error) ? Promise.reject(error) : ifRefused,
  );
  await session.query("ROLLBACK TO trying; RELEASE trying");
  return result;
}
