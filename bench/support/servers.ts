import { setTimeout as sleep } from "node:timers/promises";
import { startChild } from "@/lib/testing/child";
import { createDatabase, sql } from "@/lib/testing/postgres";
import { spawnTidegate } from "@/lib/testing/process";
import { type MarquezOptions, startMarquez } from "./marquez";

export type Server = { url: string; databaseUrl: string; stop(): Promise<unknown> };
export type Servers = Record<"tidegate" | "marquez" | "floor", Server>;

async function onOwnDatabase(
  start: (databaseUrl: string) => Promise<Omit<Server, "databaseUrl">>,
): Promise<Server> {
  const database = await createDatabase();
  const { url, stop } = await start(database.url);
  return { url, databaseUrl: database.url, stop: () => stop().then(database.drop) };
}

async function startFloor(databaseUrl: string): Promise<Omit<Server, "databaseUrl">> {
  const child = startChild(process.execPath, ["--import", "tsx", "bench/support/floor.ts"], {
    DATABASE_URL: databaseUrl,
  });
  const [url = ""] = await child.waitFor(/http:\S+/);
  return { url, stop: () => child.signal("SIGKILL") };
}

/** Three servers that take lineage, each with an empty database in the same Postgres. */
export async function withServers<Result>(
  work: (servers: Servers) => Promise<Result>,
  marquezOptions?: MarquezOptions,
): Promise<Result> {
  const started: Server[] = [];
  const keep = (server: Server): Server => started[started.push(server) - 1] as Server;
  try {
    return await work({
      tidegate: keep(await spawnTidegate({ built: true })),
      floor: keep(await onOwnDatabase(startFloor)),
      marquez: keep(await onOwnDatabase((url) => startMarquez(url, marquezOptions))),
    });
  } finally {
    await Promise.all(started.map((server) => server.stop()));
  }
}

/** Waits until every event that Tidegate has acknowledged can be queried. */
export async function projected({ databaseUrl }: Pick<Server, "databaseUrl">): Promise<void> {
  while ((await sql(databaseUrl, "SELECT FROM lineage_pending LIMIT 1")).length > 0) await sleep(20);
}

export async function numberIn({ databaseUrl }: Pick<Server, "databaseUrl">, query: string): Promise<number> {
  const [row] = await sql<{ value: string }>(databaseUrl, `SELECT (${query}) AS value`);
  return Number(row?.value);
}
