import pg from "pg";
import { messageOf } from "@/lib/model/common/errors";
import { withClient } from "@/lib/platform/db/connect";
import { poolsTransactions } from "@/lib/platform/db/pooler";
import { withoutTls } from "@/lib/platform/db/tls";
import { startPrivatePostgres } from "@/lib/platform/private-postgres/cluster";

export type Database = { url: string; stop(): Promise<void> };

async function checkUsable(url: string): Promise<void> {
  try {
    await withClient(url, async (client) => {
      const { rows } = await client.query<{ server_encoding: string }>("SHOW server_encoding");
      const encoding = rows[0]?.server_encoding;
      if (encoding !== "UTF8") throw new Error(`its encoding is ${encoding}, and Tidegate needs UTF8`);
      if (await poolsTransactions(url, client)) {
        throw new Error(
          "it is a connection pooler in transaction mode, such as PgBouncer, and Tidegate's own database needs the direct address or a pool in session mode",
        );
      }
    });
  } catch (error) {
    const { host, port } = new pg.Client({ connectionString: withoutTls(url) });
    throw new Error(`Cannot use the database at ${host}:${port}: ${messageOf(error)}. Check DATABASE_URL.`);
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
