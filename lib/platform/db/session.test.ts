import { expect, onTestFinished, test } from "vitest";
import { SECRET } from "@/lib/testing/api";
import { startNode } from "@/lib/testing/child";
import { orders, testPipeline } from "@/lib/testing/gate";
import { connect, createDatabase, sql } from "@/lib/testing/postgres";
import { spawnTidegate } from "@/lib/testing/process";
import { API_SERVER } from "@/lib/testing/programs";
import { createWarehouse } from "@/lib/testing/warehouse";

test("times are right whatever the database and its URL set", async () => {
  const [database, warehouse] = await Promise.all([createDatabase(), createWarehouse()]);
  for (const name of [database.name, warehouse.database]) {
    await sql(
      database.url,
      `ALTER DATABASE ${name} SET timezone = 'America/New_York';
       ALTER DATABASE ${name} SET datestyle = 'SQL, DMY';
       ALTER DATABASE ${name} SET default_transaction_isolation = 'serializable'`,
    );
  }
  const tidegate = await spawnTidegate({ databaseUrl: `${database.url}?options=-c%20work_mem%3D8MB` });
  onTestFinished(() => tidegate.stop().then(database.drop).then(warehouse.drop));
  await tidegate.api.put("/stores/warehouse", warehouse.store);

  const began = Date.now();
  const published = await (await testPipeline(tidegate.api, warehouse)).publish(orders(1));
  const [stored] = await sql(
    database.url,
    `SELECT extract(epoch FROM created_at)::float8 * 1000 AS created,
            extract(epoch FROM published_at)::float8 * 1000 AS published FROM publishes`,
  );
  const shown = [published.createdAt, published.publishedAt].map(Date.parse);
  expect(shown).toEqual([stored.created, stored.published].map(Math.round));
  const moments = [began - 1, ...shown, Date.now()];
  expect(moments).toEqual(moments.toSorted());
});

test("a start that waits for another's migration stops on SIGTERM", async () => {
  const database = await createDatabase();
  onTestFinished(database.drop);
  const other = await connect(database.url);
  await other.query("BEGIN; SELECT pg_advisory_xact_lock(72707369)");
  const waiting = startNode([API_SERVER], { PORT: "0", DATABASE_URL: database.url, TIDEGATE_SECRET: SECRET });
  await waiting.waitFor(/Starting the server/);
  expect(await waiting.signal("SIGTERM")).toBe(0);
});
