import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { unprivilegedOwner } from "@/lib/platform/private-postgres/owner";
import { apt, findOnPath, isExecutable, offerInstall } from "@/lib/platform/programs";
import { SECRET } from "@/lib/testing/api";
import { startNode } from "@/lib/testing/child";
import { orders, testPipeline } from "@/lib/testing/gate";
import { quietPort } from "@/lib/testing/ports";
import { createDatabase, sql } from "@/lib/testing/postgres";
import { spawnTidegate } from "@/lib/testing/process";
import { API_SERVER } from "@/lib/testing/programs";
import { createWarehouse } from "@/lib/testing/warehouse";
import { scratchFolder, startService } from "../support/services";

const program = () => findOnPath("pgbouncer") ?? "/usr/sbin/pgbouncer";

beforeAll(async () => {
  if (!isExecutable(program())) await offerInstall("PgBouncer", [apt("pgbouncer")], "put it on PATH");
});

/** The same address by way of a PgBouncer, which runs until the test ends. */
async function pooled(direct: string, settings: string): Promise<string> {
  const url = new URL(direct);
  const [folder, port] = await Promise.all([scratchFolder("pgbouncer"), quietPort()]);
  chmodSync(folder, 0o755);
  writeFileSync(join(folder, "users"), `"${url.username}" "${url.password}"\n`);
  const lines = [
    "[databases]",
    `* = host=${url.hostname} port=${url.port}`,
    "[pgbouncer]",
    `listen_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\ndefault_pool_size = 50`,
    `auth_type = scram-sha-256\nauth_file = ${join(folder, "users")}`,
    settings,
  ];
  writeFileSync(join(folder, "pgbouncer.ini"), lines.join("\n"));
  startService(
    program(),
    [join(folder, "pgbouncer.ini"), ...(unprivilegedOwner() ? ["-u", "nobody"] : [])],
    {},
  );
  url.port = String(port);
  await expect.poll(() => sql(url.href, "SELECT 1 AS up").catch(String)).toEqual([{ up: 1 }]);
  return url.href;
}

test.each(["server_round_robin = 0", "server_round_robin = 1"])(
  "DATABASE_URL in transaction mode is refused by name, and nothing stays locked (%s)",
  async (order) => {
    const database = await createDatabase();
    onTestFinished(database.drop);
    const url = await pooled(database.url, `pool_mode = transaction\n${order}`);
    await Promise.all([1, 2, 3].map(() => sql(url, "SELECT pg_sleep(0.1)")));

    const refused = startNode([API_SERVER], { PORT: "0", DATABASE_URL: url, TIDEGATE_SECRET: SECRET });
    expect(await refused.exited).toBe(1);
    expect(refused.output()).toContain("a connection pooler in transaction mode");
    const locks =
      "SELECT FROM pg_locks JOIN pg_database d ON d.oid = database WHERE locktype = 'advisory' AND datname = $1";
    expect(await sql(database.url, locks, [database.name])).toEqual([]);
  },
);

test("Tidegate's database works in session mode, and a store in transaction mode", async () => {
  const [database, warehouse] = await Promise.all([createDatabase(), createWarehouse()]);
  onTestFinished(() => database.drop().then(warehouse.drop));
  const tidegate = await spawnTidegate({ databaseUrl: await pooled(database.url, "pool_mode = session") });
  onTestFinished(tidegate.stop);
  const url = await pooled(warehouse.store.url, "pool_mode = transaction\nserver_round_robin = 1");
  await tidegate.api.put("/stores/warehouse", { ...warehouse.store, url });

  const pipeline = await testPipeline(tidegate.api, warehouse);
  await pipeline.publish(orders(1, 2));
  expect((await pipeline.load(orders(3, 3))).state).toBe("blocked");
  const second = await pipeline.publish(orders(3, 4));
  expect(await pipeline.ids()).toEqual([3, 4]);
  await pipeline.rollBack(second);
  expect(await pipeline.ids()).toEqual([1, 2]);
});
