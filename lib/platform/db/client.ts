import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { type Prisma, PrismaClient } from "@/lib/generated/prisma/client";
import { config } from "../config";
import { Pool } from "./connect";
import { watchForLostAnswers } from "./lost-answers";
import { SESSION_SETTINGS, TRANSACTION_MS } from "./session";

/** The database, or a transaction on it. */
export type Tx = Prisma.TransactionClient;

/** A new backend is slow until its caches fill. This is short of the four minutes after which some firewalls drop one. */
const IDLE_CONNECTION_MS = 180_000;

const pools = new Set<pg.Pool>();
let client: PrismaClient | undefined;

/** A pool of its own, for work that must not queue behind the dashboard's queries or starve them. */
export function createPool(max: number): pg.Pool {
  const pool = new Pool(config.databaseUrl, {
    max,
    idleTimeoutMillis: IDLE_CONNECTION_MS,
    onConnect: (connection) => connection.query(SESSION_SETTINGS),
  });
  watchForLostAnswers(pool, config.databaseUrl);
  pools.add(pool);
  return pool;
}

export function db(): PrismaClient {
  client ??= new PrismaClient({ adapter: new PrismaPg(createPool(12)) });
  return client;
}

export function transaction<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
  return db().$transaction(work, { maxWait: 15_000, timeout: TRANSACTION_MS });
}

/** Reads that must agree with each other. */
export function snapshot<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
  return db().$transaction(work, {
    maxWait: 15_000,
    timeout: TRANSACTION_MS,
    isolationLevel: "RepeatableRead",
  });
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
