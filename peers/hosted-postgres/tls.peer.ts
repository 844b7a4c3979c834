import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { Page } from "@/lib/model/common/paging";
import type { ConnectionTest, StoreView } from "@/lib/model/stores/store";
import { connect, Pool, withClient } from "@/lib/platform/db/connect";
import { encrypt } from "@/lib/platform/secrets";
import { SECRET } from "@/lib/testing/api";
import { startNode } from "@/lib/testing/child";
import { createHome, removeHome } from "@/lib/testing/home";
import { clusterUrl, createDatabase, sql } from "@/lib/testing/postgres";
import { spawnTidegate } from "@/lib/testing/process";
import { CLI } from "@/lib/testing/programs";
import { migrateAsOf } from "@/lib/testing/releases";
import { type Hosted, PASSWORD, programsOf, startHosted } from "./hosted";

let hosted: Hosted;
beforeAll(async () => {
  hosted = await startHosted(18);
  for (const role of ["either", "plain_only"])
    await hosted.asProvider(`CREATE ROLE ${role} LOGIN PASSWORD '${PASSWORD}'`);
  await hosted.asProvider("CREATE DATABASE warehouse OWNER admin");
});
afterAll(() => hosted?.stop());

const TRANSPORT =
  "SELECT CASE WHEN ssl THEN 'tls' ELSE 'plain' END AS used FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

test("each sslmode connects as psql does, or is refused where psql is", async () => {
  const psql = join(await programsOf(18), "psql");
  const servers = [
    ...["admin", "either", "plain_only"].map((role) => hosted.url(role, "postgres", "")),
    hosted.url("admin", "postgres", "").replace("localhost", "127.0.0.1"),
    `${clusterUrl()}?`,
  ];
  const outcomes: Record<"psql" | "client" | "pool", Record<string, string>> = {
    psql: {},
    client: {},
    pool: {},
  };
  for (const server of servers) {
    for (const mode of ["", "disable", "allow", "prefer", "require", "verify-ca", "verify-full"]) {
      for (const root of ["", hosted.authority, hosted.otherAuthority, "system"]) {
        const url =
          server + [mode && `sslmode=${mode}`, root && `sslrootcert=${root}`].filter(Boolean).join("&");
        const pool = new Pool(url, {});
        const used = (query: Promise<pg.QueryResult>) =>
          query.then(({ rows }) => rows[0].used).catch(() => "refused");
        outcomes.psql[url] =
          spawnSync(psql, ["-XAtc", TRANSPORT, url], { encoding: "utf8" }).stdout.trim() || "refused";
        outcomes.client[url] = await used(withClient(url, (client) => client.query(TRANSPORT)));
        outcomes.pool[url] = [
          ...new Set(await Promise.all([1, 2].map(() => used(pool.query(TRANSPORT))))),
        ].join();
        await pool.end();
      }
    }
  }
  expect(new Set(Object.values(outcomes.psql))).toEqual(new Set(["tls", "plain", "refused"]));
  expect(outcomes.client).toEqual(outcomes.psql);
  expect(outcomes.pool).toEqual(outcomes.psql);
});

test.each([
  ["sslmode=verify-full", /unable to verify the first certificate/],
  ["sslmode=verify-ca", /needs `sslrootcert`/],
  ["sslmode=no-verify", /not one of disable, allow/],
  [
    "sslmode=require&sslrootcert=/no/such.crt",
    /`sslrootcert` names \/no\/such.crt, which Tidegate cannot read/,
  ],
])("%s is refused with its cause", async (query, cause) => {
  await expect(connect(hosted.url("admin", "postgres", query))).rejects.toThrow(cause);
});

test("a wrong password is reported as that, and not as a want of TLS", async () => {
  const url = hosted.url("admin", "postgres", "").replace(PASSWORD, "wrong");
  await expect(connect(url)).rejects.toThrow(/^password authentication failed for user "admin"$/);
});

test("Tidegate's own database runs and is backed up under sslrootcert=system", async () => {
  await hosted.asProvider("CREATE DATABASE own OWNER admin");
  const databaseUrl = hosted.url("admin", "own", "sslrootcert=system");
  const env = { NODE_EXTRA_CA_CERTS: hosted.authority, SSL_CERT_FILE: undefined };
  const tidegate = await spawnTidegate({ databaseUrl, env });
  const folder = createHome();
  onTestFinished(() => tidegate.stop().then(() => removeHome(folder)));
  expect((await tidegate.api.get<Page<unknown>>("/pipelines")).items).toEqual([]);

  const backup = startNode([CLI, "backup", folder], {
    ...env,
    DATABASE_URL: databaseUrl,
    TIDEGATE_SECRET: SECRET,
    TIDEGATE_POSTGRES_BIN: await programsOf(18),
  });
  expect(await backup.exited, backup.output()).toBe(0);
});

test("a store that 0.1.0 saved goes on verifying its server", async () => {
  const database = await createDatabase();
  await migrateAsOf("0.1.0", database.url);
  process.env.TIDEGATE_SECRET = SECRET;
  const saved = {
    trusted: hosted.url("admin", "warehouse", `sslmode=require&sslrootcert=${hosted.authority}`),
    misnamed: hosted
      .url("admin", "warehouse", `sslrootcert=${hosted.authority}`)
      .replace("localhost", "127.0.0.1"),
    untrusted: hosted.url("admin", "warehouse", "sslmode=require"),
    unverified: hosted.url("admin", "warehouse", "sslmode=no-verify"),
  };
  for (const [name, url] of Object.entries(saved)) {
    const settings = { kind: "postgres", url, publishTimeout: "5m" };
    await sql(
      database.url,
      "INSERT INTO stores (name, kind, settings, encrypted, updated_at) VALUES ($1, 'postgres', $2, $3, now())",
      [name, { ...settings, url: url.replace(`:${PASSWORD}`, "") }, encrypt(JSON.stringify(settings))],
    );
  }
  const tidegate = await spawnTidegate({
    databaseUrl: `${database.url}?sslmode=prefer`,
    env: { TIDEGATE_LOG_LEVEL: "warn" },
  });
  onTestFinished(() => tidegate.stop().then(database.drop));

  const faultOf = async (name: string) =>
    JSON.stringify((await tidegate.api.post<ConnectionTest>(`/stores/${name}/test`)).problems);
  expect(await faultOf("trusted")).not.toContain("Cannot connect");
  expect(await faultOf("unverified")).not.toContain("Cannot connect");
  expect(await faultOf("misnamed")).toContain("does not match certificate's altnames");
  expect(await faultOf("untrusted")).toContain("unable to verify");
  expect((await tidegate.api.get<StoreView>("/stores/untrusted")).settings.url).toMatch(
    /\?sslmode=verify-full$/,
  );
  expect(tidegate.output()).toContain("give it sslmode=verify-full");
});
