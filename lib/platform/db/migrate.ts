import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { packageRoot } from "../paths";
import { withClient } from "./connect";
import { SESSION_SETTINGS } from "./session";

// The lock and the table are Prisma Migrate's own, so its commands agree with what happens here.
const PRISMA_MIGRATE_LOCK = 72707369;
const CREATE_HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

/** What a migration cannot say in SQL, by the migration's name. It runs after that SQL, in its transaction. */
export type Rewrites = Record<string, (client: pg.ClientBase) => Promise<void>>;

type Migration = { name: string; sql: string; checksum: string };

function readMigrations(): Migration[] {
  const folder = join(packageRoot(), "prisma", "migrations");
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .sort()
    .map((name) => {
      // A checkout with Windows line endings holds the same migration.
      const sql = readFileSync(join(folder, name, "migration.sql"), "utf8").replaceAll("\r\n", "\n");
      return { name, sql, checksum: createHash("sha256").update(sql).digest("hex") };
    });
}

/** The first of these that this release does not have. */
export function unknownMigration(names: string[]): string | undefined {
  const known = readMigrations().map(({ name }) => name);
  return names.find((name) => !known.includes(name));
}

async function unapplied(client: pg.Client, migrations: Migration[]): Promise<Migration[]> {
  const waiting = new Map(migrations.map((migration) => [migration.name, migration]));
  const { rows } = await client.query<{ name: string; checksum: string }>(
    "SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL",
  );
  for (const { name, checksum } of rows) {
    const known = waiting.get(name);
    if (!known) {
      throw new Error(
        `The database comes from a newer Tidegate (it has migration ${name}). Upgrade this one.`,
      );
    }
    if (known.checksum !== checksum) {
      throw new Error(`Migration ${name} differs from the one that was applied to this database.`);
    }
    waiting.delete(name);
  }
  return [...waiting.values()];
}

/** The process that has sat idle on the lock for a while. No migration does that. */
async function forgetfulHolder(client: pg.Client): Promise<number | undefined> {
  await client.query("SELECT pg_stat_clear_snapshot()");
  const { rows } = await client.query<{ pid: number }>(
    `SELECT pid FROM pg_locks JOIN pg_stat_activity USING (pid)
     WHERE locktype = 'advisory' AND granted AND classid = 0 AND objid = $1 AND database = datid
       AND datname = current_database() AND state = 'idle' AND state_change < clock_timestamp() - interval '2 s'`,
    [PRISMA_MIGRATE_LOCK],
  );
  return rows[0]?.pid;
}

/** The lock ends with the transaction, so nothing can leave it behind. */
async function takeLock(client: pg.Client): Promise<void> {
  const take = () => client.query("SELECT WHERE pg_try_advisory_xact_lock($1)", [PRISMA_MIGRATE_LOCK]);
  while (!(await take()).rowCount) {
    const pid = await forgetfulHolder(client);
    if (pid) {
      throw new Error(
        `An idle connection holds the lock on migrations, as one does after a start through a connection pooler. To free it, run: SELECT pg_terminate_backend(${pid});`,
      );
    }
    await sleep(100);
  }
}

/** Applies the first migration that the database lacks, wholly or not at all, and gives its name. */
async function applyNext(
  client: pg.Client,
  known: Migration[],
  rewrites: Rewrites,
): Promise<string | undefined> {
  await client.query("BEGIN");
  await takeLock(client);
  await client.query(CREATE_HISTORY);
  const [next] = await unapplied(client, known);
  if (next) {
    await client.query(next.sql);
    await rewrites[next.name]?.(client);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, clock_timestamp(), 1)`,
      [randomUUID(), next.checksum, next.name],
    );
  }
  await client.query("COMMIT");
  return next?.name;
}

/** Brings the database up to date. Any number of processes may do so at once. */
export function migrate(databaseUrl: string, rewrites: Rewrites = {}): Promise<string[]> {
  const known = readMigrations();
  return withClient(databaseUrl, async (client) => {
    await client.query(`${SESSION_SETTINGS}; SET statement_timeout = 0; SET lock_timeout = 0`);
    const applied: string[] = [];
    for (;;) {
      const name = await applyNext(client, known, rewrites);
      if (!name) return applied;
      applied.push(name);
    }
  });
}
