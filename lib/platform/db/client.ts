import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { type Prisma, PrismaClient } from "@/lib/generated/prisma/client";
import { config } from "../config";
import { Pool } from "./connect";
import { watchForLostAnswers } from "./lost-answers";
import { discardOldPlans, statementNamer } from "./prepared";
import { SESSION_SETTINGS, TRANSACTION_MS } from "./session";

/** The database, or a transaction on it. */
export type Tx = Prisma.TransactionClient;

/** A new backend is slow until its caches fill. This is short of the four minutes after which some firewalls drop one. */
const IDLE_CONNECTION_MS = 180_000;

const pools = new Set<pg.Pool>();
let client: PrismaClient | undefined;

/** A pool of its own, for work that must not queue behind the dashboard's queries or starve them. */
export function createPool(max: number, beforeLending?: typeof discardOldPlans): pg.Pool {
  const pool = new Pool(config.databaseUrl, {
    max,
    beforeLending,
    idleTimeoutMillis: IDLE_CONNECTION_MS,
    onConnect: (connection) => connection.query(SESSION_SETTINGS),
  });
  watchForLostAnswers(pool, config.databaseUrl);
  pools.add(pool);
  return pool;
}

export function db(): PrismaClient {
  client ??= new PrismaClient({
    adapter: new PrismaPg(createPool(12, discardOldPlans), { statementNameGenerator: statementNamer() }),
    // Any other format takes a stack trace for each query.
    errorFormat: "minimal",
  });
  return client;
}

export function transaction<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
  return db().$transaction(work, { maxWait: 15_000, timeout: TRANSACTION_MS });
}

const answers = new WeakMap<Tx, Map<string, Promise<unknown>>>();

/** Reads that must agree with each other. It is not for writes. */
export function snapshot<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
  const remembering = (tx: Tx): Promise<T> => {
    answers.set(tx, new Map());
    return work(tx);
  };
  return db().$transaction(remembering, {
    maxWait: 15_000,
    timeout: TRANSACTION_MS,
    isolationLevel: "RepeatableRead",
  });
}

/** Nothing changes within a `snapshot`, so there a read with the same `key` is made once. Elsewhere it is made each time. */
export function oncePerSnapshot<T>(tx: Tx, key: unknown[], read: () => Promise<T>): Promise<T> {
  const known = answers.get(tx);
  if (!known) return read();
  const name = JSON.stringify(key);
  if (!known.has(name)) known.set(name, Promise.resolve(read()));
  return known.get(name) as Promise<T>;
}

/** Takes turns with every other transaction that names the same thing, on any replica. */
export async function lockName(tx: Tx, ...name: string[]): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${JSON.stringify(name)}, 0))`;
}

/** The database's clock, which all replicas share. */
export async function databaseNow(tx: Tx): Promise<Date> {
  const [row] = await tx.$queryRaw<[{ now: Date }]>`SELECT clock_timestamp() AS now`;
  return row.now;
}

/** A value for a JSON column, as Prisma's types want it. */
export function json(value: object): Prisma.InputJsonValue {
  return value as Prisma.InputJsonValue;
}

export async function closeDatabase(): Promise<void> {
  await client?.$disconnect();
  client = undefined;
  await Promise.all([...pools].filter((pool) => !pool.ending).map((pool) => pool.end()));
  pools.clear();
}
