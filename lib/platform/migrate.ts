import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { packageRoot } from "./paths";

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

async function unapplied(client: pg.Client): Promise<Migration[]> {
  const waiting = new Map(readMigrations().map((migration) => [migration.name, migration]));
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

/** Brings the database up to date. Any number of processes may do so at once. */
export async function migrate(databaseUrl: string, rewrites: Rewrites = {}): Promise<string[]> {
  const client = new pg.Client({ connectionString: databaseUrl, connectionTimeoutMillis: 10_000 });
  await client.connect();
  try {
    await client.query("SELECT pg_advisory_lock($1)", [PRISMA_MIGRATE_LOCK]);
    await client.query(CREATE_HISTORY);
    const migrations = await unapplied(client);
    for (const { name, sql, checksum } of migrations) {
      await client.query("BEGIN");
      await client.query(sql);
      await rewrites[name]?.(client);
      await client.query(
        `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
         VALUES ($1, $2, $3, clock_timestamp(), 1)`,
        [randomUUID(), checksum, name],
      );
      await client.query("COMMIT");
    }
    return migrations.map(({ name }) => name);
  } finally {
    await client.end();
  }
}
