import pg from "pg";
import { newId } from "@/lib/platform/ids";

/** A superuser's address on the cluster that the tests share. */
export function clusterUrl(): string {
  const url = process.env.TIDEGATE_TEST_DATABASE_URL;
  if (!url) throw new Error("TIDEGATE_TEST_DATABASE_URL is not set. Run this through Vitest or Playwright.");
  return url;
}

export function urlFor(
  database: string,
  role?: { name: string; password: string },
  cluster = clusterUrl(),
): string {
  const url = new URL(cluster);
  url.pathname = `/${database}`;
  if (role) {
    url.username = role.name;
    url.password = role.password;
  }
  return url.href;
}

export async function connect(url: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString: url });
  client.on("error", () => undefined);
  await client.connect();
  return client;
}

/** Runs SQL on a connection of its own, and gives the rows of its last statement. */
export async function sql<Row extends pg.QueryResultRow = Record<string, unknown>>(
  url: string,
  text: string,
  values?: unknown[],
): Promise<Row[]> {
  const client = await connect(url);
  try {
    return [await client.query<Row>(text, values)].flat().at(-1)?.rows ?? [];
  } finally {
    await client.end();
  }
}

export type TestDatabase = { name: string; url: string; drop(): Promise<void> };

export async function createDatabase(
  prefix = "test",
  cluster = clusterUrl(),
  template = "template1",
): Promise<TestDatabase> {
  const name = `${prefix}_${newId()}`;
  await sql(cluster, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  return {
    name,
    url: urlFor(name, undefined, cluster),
    drop: async () => void (await sql(cluster, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`)),
  };
}

/** A database with every migration applied and no data, which `npm test` makes on its temporary cluster. */
export const MIGRATED_TEMPLATE = "tidegate_migrated";

/** A database to start Tidegate on. Where there is no template to copy, the start migrates it. */
export async function createTidegateDatabase(): Promise<TestDatabase> {
  const [found] = await sql(clusterUrl(), "SELECT FROM pg_database WHERE datname = $1", [MIGRATED_TEMPLATE]);
  return createDatabase("test", clusterUrl(), found && MIGRATED_TEMPLATE);
}

/** As `sql`, on connections that are reset and used again, which takes a sixth of the processor time. */
export function pooledSql(
  url: string,
): (text: string, values?: unknown[]) => Promise<Record<string, unknown>[]> {
  const ignore = (): void => undefined;
  const pool = new pg.Pool({ connectionString: url, max: 100, allowExitOnIdle: true });
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  return async (text, values) => {
    const client = await pool.connect();
    try {
      return [await client.query(text, values)].flat().at(-1)?.rows ?? [];
    } finally {
      // This fails in a transaction that was left open, and the connection is then closed.
      await client.query("DISCARD ALL").then(() => client.release(), client.release);
    }
  };
}
