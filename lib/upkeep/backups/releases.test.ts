import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { runMigrations } from "graphile-worker";
import { expect, onTestFinished, test } from "vitest";
import { closeDatabase, createPool } from "@/lib/platform/db/client";
import { router } from "@/lib/server/router";
import { loadStore } from "@/lib/stores/stores";
import { SECRET, testApi } from "@/lib/testing/api";
import { PASSWORD, signIn } from "@/lib/testing/people";
import { createDatabase } from "@/lib/testing/postgres";
import { upgradeDatabase } from "../upgrades/upgrade";
import { readBackup } from "./folder";
import { restore } from "./restore";

const FIXTURES = join(import.meta.dirname, "fixtures");

/** The API with no worker, which would call the warehouse that the fixture was made beside. */
async function open(folder) {
  const database = await createDatabase();
  const http = createServer(router());
  onTestFinished(async () => {
    http.close().closeAllConnections();
    await closeDatabase();
    await database.drop();
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${http.address().port}`;
  Object.assign(process.env, {
    DATABASE_URL: database.url,
    TIDEGATE_SECRET: SECRET,
    TIDEGATE_PUBLIC_URL: url,
  });
  await restore(readBackup(folder), { databaseUrl: database.url, upToDate: true });
  await upgradeDatabase(database.url);
  await runMigrations({ pgPool: createPool(1) });
  return url;
}

test.each(readdirSync(FIXTURES))("a database of release %s opens, with all that it held", async (release) => {
  const { email, token, publishes } = JSON.parse(
    readFileSync(join(FIXTURES, release, "expected.json"), "utf8"),
  );
  const url = await open(join(FIXTURES, release));
  const api = testApi(url, { cookie: await signIn(url, { email, password: PASSWORD }) });

  expect(publishes.length).toBeGreaterThan(50);
  for (const expected of publishes) {
    const publish = await api.get(`/publishes/${expected.id}`);
    expect({ ...publish, results: publish.results.length }).toMatchObject(expected);
  }
  const asPipeline = testApi(url, { authorization: `Bearer ${token}` });
  expect(await asPipeline.get("/pipelines/sample_billing")).toMatchObject({ name: "sample_billing" });
  expect((await loadStore("sample_warehouse")).guarantees.rollback).toBe(true);
  expect((await api.get("/incidents")).items).not.toEqual([]);
  expect(JSON.stringify(await api.get("/search?q=fct_orders"))).toContain("finance.fct_orders");
});
