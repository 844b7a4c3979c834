import type pg from "pg";
import { withClient } from "./connect";

async function backendOf(client: pg.Client): Promise<number> {
  return (await client.query("SELECT pg_backend_pid() AS pid")).rows[0].pid;
}

/**
 * Whether a pooler hands each transaction to any backend, so that locks, settings and LISTEN stay behind with it.
 * An idle pooler gives a second client the backend that the first just had, and a busy one moves the first.
 */
export function poolsTransactions(url: string, client: pg.Client): Promise<boolean> {
  return withClient(url, async (other) => {
    const own = await backendOf(client);
    if ((await backendOf(client)) !== own) return true;
    await other.query("BEGIN");
    const isShared = (await backendOf(other)) === own || (await backendOf(client)) !== own;
    await other.query("ROLLBACK");
    return isShared;
  });
}
