import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import pg from "pg";
import type { Binaries } from "@/lib/private-postgres/binaries";

export async function withClient<T>(url: string, work: (client: pg.Client) => Promise<T>): Promise<T> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 15_000 });
  client.on("error", () => undefined);
  await client.connect();
  return work(client).finally(() => client.end());
}

export async function hasTable(client: pg.Client, name: string): Promise<boolean> {
  return (await client.query("SELECT WHERE to_regclass($1) IS NOT NULL", [name])).rowCount === 1;
}

export async function serverMajor(client: pg.Client): Promise<number> {
  const { rows } = await client.query("SELECT current_setting('server_version_num')::int / 10000 AS major");
  return rows[0].major;
}

/** The connection as libpq's variables: an argument would show its password to every user of the machine. */
export function connectionEnv(url: string): Record<string, string | undefined> {
  const { host, port, user, password, database } = new pg.Client({ connectionString: url });
  const query = new URLSearchParams(url.split("?")[1]);
  const passedOn = ["sslmode", "sslrootcert", "sslcert", "sslkey"].flatMap((name) => {
    const value = query.get(name);
    if (!value) return [];
    return [[`PG${name.toUpperCase()}`, name === "sslmode" && value === "no-verify" ? "require" : value]];
  });
  return {
    PGHOST: host.replace(/^\[|\]$/g, ""),
    PGPORT: String(port),
    PGUSER: user,
    PGPASSWORD: password ?? undefined,
    PGDATABASE: database,
    ...(["true", "1"].includes(query.get("ssl") ?? "") && { PGSSLMODE: "require" }),
    ...Object.fromEntries(passedOn),
  };
}

/** Starts one of Postgres's client programs. `fault` gives what it said, if it fails. */
export function startProgram({ folder }: Binaries, name: string, args: string[], url?: string) {
  const child = spawn(join(folder, name), ["--no-password", ...args], {
    env: { ...process.env, ...(url && connectionEnv(url)) },
  });
  const fault = Promise.all([once(child, "close"), text(child.stderr)]).then(([[code], said]) =>
    code === 0 ? undefined : said.trim() || `${name} was stopped.`,
  );
  return { child, fault };
}
