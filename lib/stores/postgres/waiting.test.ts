import { beforeAll, expect, test } from "vitest";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { openSession } from "@/lib/testing/sessions";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
beforeAll(async () => {
  await tidegate.api.put("/stores/other", gate.warehouse.store);
  await tidegate.api.put("/stores/impatient", { ...gate.warehouse.store, publishTimeout: "1s" });
});

const show = ({ id }) => tidegate.api.get(`/publishes/${id}`);
const ask = ({ id, evidence }, action) =>
  tidegate.api.post(`/publishes/${id}/${action}`, action === "approve" ? { evidence } : undefined);
const hold = (sql) => openSession(gate.warehouse.writer.url, `BEGIN; ${sql}`);
const waitsFor = (publish, { processID }) =>
  expect.poll(async () => (await show(publish)).progress).toContain(`process ${processID}`);
const times = (count, make) => Promise.all(Array.from({ length: count }, make));

async function written(pipeline) {
  const publish = await pipeline.open();
  await pipeline.write(publish, orders(1));
  return publish;
}

test("with thirteen publishes waiting for a reader, a rollback in another store goes through", async () => {
  const other = await gate.pipeline({ store: "other" });
  await other.publish(orders(1));
  const bad = await other.publish(orders(2));
  const busy = await times(13, async () => {
    const pipeline = await gate.pipeline();
    await pipeline.publish(orders(1));
    return { pipeline, pending: await pipeline.load(orders(2)) };
  });
  const reader = await hold(busy.map(({ pipeline }) => `TABLE ${pipeline.target}.orders`).join(";"));
  for (const { pending } of busy) await ask(pending, "approve");
  for (const { pending } of busy) await waitsFor(pending, reader);

  await other.rollBack(bad);
  expect(await other.ids()).toEqual([1]);
  // No lock is queued for either, or this reader would wait behind it.
  const reads = busy.map(({ pipeline }) => `TABLE ${pipeline.target}.orders`).join(" UNION ");
  expect(await gate.warehouse.writer.sql(`SET lock_timeout = 1; ${reads}`)).toEqual([{ id: 1 }]);

  await reader.query("COMMIT");
  await expect.poll(() => gate.warehouse.writer.sql(reads)).toEqual([{ id: 2 }]);
});

test("publishes that wait behind a waiting one keep the order in which they were approved", async () => {
  const first = await gate.pipeline();
  await first.publish(orders(1));
  const reader = await hold(`TABLE ${first.target}.orders`);
  const waiting = [await ask(await first.load(orders(2)), "approve")];
  await waitsFor(waiting[0], reader);
  for (const name of ["a", "b", "c"]) {
    const next = await gate.pipeline({ target: first.target, tables: [{ name, key: ["id"] }] });
    waiting.push(await ask(await next.load(`CREATE TABLE ${name} AS SELECT 1 AS id`), "approve"));
  }
  await reader.query("COMMIT");
  for (const publish of waiting) await first.settled(publish);
  const made = `SELECT relname FROM pg_class WHERE relnamespace = '${first.target}'::regnamespace ORDER BY oid`;
  expect((await first.read(made)).map(({ relname }) => relname)).toEqual(["orders", "a", "b", "c"]);
});

test("slow audits in one store leave workers for another's", async () => {
  const checks = [{ type: "sql", name: "slow", query: "SELECT FROM pg_sleep(600)" }];
  const slow = await gate.pipeline({ tables: [{ name: "orders", checks }] });
  const audits = await times(9, async () => ask(await written(slow), "submit"));
  const sleepers =
    "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()";
  await expect.poll(() => gate.warehouse.admin.sql(sleepers)).toHaveLength(4);

  const other = await gate.pipeline({ store: "other" });
  await other.publish(orders(1));
  expect(await gate.warehouse.admin.sql(sleepers)).toHaveLength(4);
  for (const audit of audits) await ask(audit, "cancel-audit");
  await (await gate.pipeline()).publish(orders(1));
});

test("an audit that meets a lock says whose it is, and goes on afterwards or gives up", async () => {
  await gate.warehouse.writer.sql("CREATE SCHEMA raw; CREATE TABLE raw.refunds (id int)");
  const tables = [{ name: "orders", checks: [{ type: "sql", name: "refunds", query: "TABLE raw.refunds" }] }];
  const migration = await hold("LOCK raw.refunds");
  const patient = await gate.pipeline({ tables });
  const waiting = await ask(await written(patient), "submit");
  await waitsFor(waiting, migration);

  const blocked = await (await gate.pipeline({ store: "impatient", tables })).load(orders(1));
  expect([blocked.state, blocked.results[0].message]).toEqual([
    "blocked",
    expect.stringContaining(`process ${migration.processID}`),
  ]);
  await migration.query("COMMIT");
  expect((await patient.settled(waiting)).state).toBe("pending");
});

test("a seal waits for a write in flight, says whose it is, and takes its rows or gives up", async () => {
  const pipeline = await gate.pipeline({ approval: "auto" });
  const publish = await written(pipeline);
  const writer = await hold(`INSERT INTO ${publish.branch}.orders VALUES (2)`);
  const submitted = pipeline.act(publish, "submit");
  await waitsFor(publish, writer);
  await writer.query("COMMIT");
  await submitted;
  expect(await pipeline.ids()).toEqual([1, 2]);

  const other = await written(await gate.pipeline({ store: "impatient" }));
  await writer.query(`BEGIN; INSERT INTO ${other.branch}.orders VALUES (2)`);
  await expect(ask(other, "submit")).rejects.toThrow(new RegExp(`store_busy.*process ${writer.processID}`));
  expect(await show(other)).toMatchObject({ state: "writing", progress: null });
});
