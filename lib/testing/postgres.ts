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

export async function createDatabase(prefix = "test", cluster = clusterUrl()): Promise<TestDatabase> {
  const name = `${prefix}_${newId()}`;
  await sql(cluster, `CREATE DATABASE ${name}`);
  return {
    name,
    url: urlFor(name, undefined, cluster),
    drop: async () => void (await sql(cluster, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`)),
  };
}
