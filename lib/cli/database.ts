import pg from "pg";
import { messageOf } from "@/lib/platform/errors";
import { startPrivatePostgres } from "@/lib/private-postgres/cluster";

export type Database = { url: string; stop(): Promise<void> };

async function checkUsable(url: string): Promise<void> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  client.on("error", () => undefined);
  try {
    await client.connect();
    const { rows } = await client.query<{ server_encoding: string }>("SHOW server_encoding");
    const encoding = rows[0]?.server_encoding;
    if (encoding !== "UTF8") throw new Error(`its encoding is ${encoding}, and Tidegate needs UTF8`);
  } catch (error) {
    throw new Error(
      `Cannot use the database at ${client.host}:${client.port}: ${messageOf(error)}. Check DATABASE_URL.`,
    );
  } finally {
    await client.end();
  }
}

/** The database in DATABASE_URL, else the private one under `home`. */
export async function openDatabase(home: string): Promise<Database> {
  const url = process.env.DATABASE_URL;
  if (url) {
    await checkUsable(url);
    return { url, stop: async () => undefined };
  }
  console.error(`Starting the private Postgres in ${home}…`);
  return startPrivatePostgres(home);
}
