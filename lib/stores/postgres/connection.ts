import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { AppError } from "@/lib/platform/errors";
import type { PostgresConfig } from "./config";

export const APPLICATION_NAME = "tidegate";

export type Session = pg.PoolClient;

const pools = new Map<string, pg.Pool>();

function poolFor({ url }: PostgresConfig): pg.Pool {
  let pool = pools.get(url);
  if (!pool) {
    pool = new pg.Pool({
      connectionString: url,
      application_name: APPLICATION_NAME,
      max: 24,
      connectionTimeoutMillis: 15_000,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      allowExitOnIdle: true,
    });
    // A lost connection fails its own query; unheard, the same event would end the process.
    const ignore = (): void => undefined;
    pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
    pools.set(url, pool);
  }
  return pool;
}

/** Lends a connection. One that failed is closed, since its state is not known. */
export async function withSession<T>(
  config: PostgresConfig,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const session = await poolFor(config).connect();
  try {
    const result = await work(session);
    session.release();
    return result;
  } catch (error) {
    session.release(true);
    throw error;
  }
}

// With this search path the catalog gives qualified names, and nothing that a writer made can stand
// in for a built-in function. The last setting frees our locks if this process freezes.
export const BEGIN = `
  BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL search_path = pg_catalog, pg_temp;
  SET LOCAL statement_timeout = 0;
  SET LOCAL jit = off;
  SET LOCAL lock_timeout = '30s';
  SET LOCAL idle_in_transaction_session_timeout = '30s'`;

export function inTransaction<T>(config: PostgresConfig, work: (session: Session) => Promise<T>): Promise<T> {
  return withSession(config, async (session) => {
    await session.query(BEGIN);
    const result = await work(session);
    await session.query("COMMIT");
    return result;
  });
}

export async function select<Row extends pg.QueryResultRow>(
  session: Session,
  text: string,
  values: unknown[] = [],
): Promise<Row[]> {
  return (await session.query<Row>(text, values)).rows;
}

export async function execute(session: Session, statements: readonly string[]): Promise<void> {
  if (statements.length > 0) await session.query(statements.join(";\n"));
}

/** Takes turns, until the transaction ends, with every Tidegate that names the same thing. */
export async function lockName(session: Session, name: string): Promise<void> {
  await session.query("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", [`tidegate:${name}`]);
}

/** The SQLSTATE of an error that the server reported, as opposed to a lost connection. */
export function sqlState(error: unknown): string | undefined {
  return error instanceof pg.DatabaseError ? error.code : undefined;
}

export const LOCK_NOT_AVAILABLE = "55P03";
export const QUERY_CANCELED = "57014";
export const DEADLOCK = "40P01";

/** Lost connections, clashes with other transactions, a lack of resources, a server going down. */
export function isPassingFault(error: unknown): boolean {
  const state = sqlState(error);
  if (state === undefined) return !(error instanceof AppError);
  return state === LOCK_NOT_AVAILABLE || /^(08|40|53|57)/.test(state);
}

const RETRY_PAUSES_MS = [250, 1000, 3000];

/** For work that changes nothing that a consumer sees. A time limit is no passing fault, nor is a wrong answer. */
export async function retrying<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (const pauseMs of RETRY_PAUSES_MS) {
    try {
      return await work();
    } catch (error) {
      if (!isPassingFault(error) || sqlState(error) === QUERY_CANCELED) throw error;
      await sleep(pauseMs, undefined, { signal });
    }
  }
  return work();
}
