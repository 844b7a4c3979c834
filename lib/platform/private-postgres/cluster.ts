import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { messageOf } from "@/lib/model/common/errors";
import { keptSecret } from "../home";
import { log } from "../log";
import { prepareDataFolder, SUPERUSER } from "./data-folder";
import { findRunning, startPostmaster, stopPostmaster } from "./postmaster";

const DATABASE = "tidegate";
const REVIVE_MS = 2000;
const LOCK_NOT_AVAILABLE = "55P03";

/** `url` is on loopback, and its role is a superuser with a generated password. */
export type PrivatePostgres = { url: string; stop(): Promise<void> };

const databaseUrl = (password: string, port: number, database: string): string =>
  `postgresql://${SUPERUSER}:${encodeURIComponent(password)}@127.0.0.1:${port}/${database}`;

/** Whoever holds this lock will stop the server. It ends with the connection, so `kill -9` frees it. */
async function claim(client: pg.Client, home: string): Promise<void> {
  try {
    await client.query(
      "SET lock_timeout = '2s'; SELECT pg_advisory_lock(hashtext('tidegate home')); RESET lock_timeout",
    );
  } catch (error) {
    if ((error as pg.DatabaseError).code !== LOCK_NOT_AVAILABLE) throw error;
    throw new Error(
      `Another Tidegate is using ${home}. Stop it, or set TIDEGATE_HOME to another folder. Replicas share a DATABASE_URL instead.`,
    );
  }
}

/** Gives the connection that holds the claim. */
async function signIn(home: string, password: string, port: number): Promise<pg.Client> {
  const connectionString = databaseUrl(password, port, "postgres");
  const client = new pg.Client({ connectionString, ssl: false, connectionTimeoutMillis: 15_000 });
  client.on("error", () => undefined);
  await client.connect().catch((error: unknown) => {
    throw new Error(
      `Cannot sign in to the private Postgres with ${join(home, "postgres-password")}: ${messageOf(error)}.`,
    );
  });
  try {
    await claim(client, home);
    const { rowCount } = await client.query("SELECT FROM pg_database WHERE datname = $1", [DATABASE]);
    if (!rowCount) await client.query(`CREATE DATABASE ${DATABASE}`);
  } catch (error) {
    await client.end();
    throw error;
  }
  return client;
}

/**
 * Runs the cluster under `home` with the machine's own Postgres, and starts it again whenever it
 * dies, as it does on a full disk. `settings` are Postgres's own.
 */
export async function startPrivatePostgres(
  home: string,
  settings: Record<string, string> = {},
): Promise<PrivatePostgres> {
  const password = keptSecret(home, "postgres-password");
  const folder = await prepareDataFolder(home, password);
  const portFile = join(home, "postgres-port");
  const port = await startPostmaster(folder, portFile, settings);
  const stopping = new AbortController();
  let reviving: Promise<void> | undefined;
  let client = watched(await signIn(home, password, port));

  function watched(claimant: pg.Client): pg.Client {
    return claimant.once("end", () => {
      reviving = revive();
    });
  }
  async function revive(): Promise<void> {
    while (await sleep(REVIVE_MS, true, { signal: stopping.signal }).catch(() => false)) {
      try {
        await startPostmaster(folder, portFile, settings, port);
        client = watched(await signIn(home, password, port));
        return;
      } catch (err) {
        log.error({ err }, "the private Postgres is down, and will be started again");
      }
    }
  }
  return {
    url: databaseUrl(password, port, DATABASE),
    async stop() {
      stopping.abort();
      await reviving;
      await stopPostmaster(folder).finally(() => client.end());
    },
  };
}

/** For a short command beside the server: uses the cluster if it runs, and otherwise runs it for the while. */
export async function visitPrivatePostgres(home: string): Promise<PrivatePostgres> {
  if (!existsSync(join(home, "postgres-password"))) {
    throw new Error(
      `There is no database in ${home}. Set DATABASE_URL or TIDEGATE_HOME as the server has it.`,
    );
  }
  const password = keptSecret(home, "postgres-password");
  const running = findRunning(await prepareDataFolder(home, password));
  if (!running) return startPrivatePostgres(home);
  return { url: databaseUrl(password, running.port, DATABASE), stop: async () => undefined };
}
