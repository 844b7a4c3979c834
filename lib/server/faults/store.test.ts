import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { patientApi } from "@/lib/testing/faults/patient-api";
import { orders, testPipeline, withWarehouse } from "@/lib/testing/gate";
import { sql } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";
import { startTripwire, type Tripwire } from "@/lib/testing/tripwire";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
const CHECKS = /FILTER \(WHERE/;

/** The store `remote` is the same warehouse, by way of this. */
let wire: Tripwire;
beforeAll(async () => {
  wire = await startTripwire(gate.warehouse.store.url);
  await tidegate.api.put("/stores/remote", { ...gate.warehouse.store, url: `${wire.url}?connect_timeout=1` });
});
afterEach(() => wire.cut());
afterAll(() => wire.close());

// With so little patience, a busy machine too can make the store seem to hang for a moment.
const remotePipeline = (definition = {}) =>
  testPipeline(patientApi([tidegate]), gate.warehouse, { store: "remote", approval: "auto", ...definition });
const show = ({ id }) => tidegate.api.get(`/publishes/${id}`);
const ask = ({ id, evidence }, action) => tidegate.api.post(`/publishes/${id}/${action}`, { evidence });

test("audits wait for a store that hangs, say so, and leave the workers to other stores", async () => {
  // More than there are workers for audits.
  const pipelines = await Promise.all(
    Array.from({ length: 5 }, () => remotePipeline({ approval: "manual" })),
  );
  const publishes = await Promise.all(pipelines.map((pipeline) => pipeline.load(orders(1))));
  wire.hang();
  await Promise.all(publishes.map((publish) => ask(publish, "reaudit")));

  const other = await gate.pipeline({ approval: "auto" });
  await other.publish(orders(7));
  expect(await other.ids()).toEqual([7]);
  const waiting = {
    state: "auditing",
    progress: expect.stringContaining("Store `remote` cannot be reached"),
  };
  await expect
    .poll(() => Promise.all(publishes.map(show)), { interval: 250 })
    .toMatchObject(publishes.map(() => waiting));
  const opening = tidegate.api.post(`/pipelines/${pipelines[0].name}/publishes`, { key: "refused" });
  await expect(opening).rejects.toThrow(/503.*remote.*stopped answering/);

  wire.cut();
  for (const [at, pipeline] of pipelines.entries()) {
    await pipeline.approve(await pipeline.settled(publishes[at]));
    expect(await pipeline.ids()).toEqual([1]);
  }
  expect(await tidegate.api.get("/reliability")).toMatchObject({ openIncidents: 0, mttr: { count: 0 } });
});

test("an outage that outlasts checkTimeout blocks, and a new audit can pass", async () => {
  const pipeline = await remotePipeline({ approval: "manual", checkTimeout: "1s" });
  const [blocked] = await Promise.all([pipeline.load(orders(1)), wire.lose("reply", CHECKS).then(wire.hang)]);
  expect(blocked).toMatchObject({
    state: "blocked",
    results: [{ status: "error", waivable: false, message: expect.stringContaining("stopped answering") }],
  });
  await expect(pipeline.ids()).rejects.toThrow("does not exist");

  wire.cut();
  await pipeline.define({ checkTimeout: "1m" });
  await pipeline.approve(await pipeline.act(blocked, "reaudit"));
  expect(await pipeline.ids()).toEqual([1]);
});

test("a check that runs after the publish waits too, and raises no alarm", async () => {
  const checks = [
    { type: "sql", name: "later", query: "SELECT FROM orders later WHERE id < 0", stage: "after_publish" },
  ];
  const pipeline = await remotePipeline({ tables: [{ name: "orders", key: ["id"], checks }] });
  const [published] = await Promise.all([
    pipeline.publish(orders(1)),
    wire.lose("reply", /orders later/).then(wire.hang),
  ]);
  const postponed = "SELECT FROM graphile_worker._private_jobs WHERE payload->'interruptedAt' IS NOT NULL";
  await expect.poll(() => sql(tidegate.databaseUrl, postponed), { interval: 250 }).not.toEqual([]);

  wire.cut();
  await expect
    .poll(async () => (await show(published)).afterPublish.results)
    .toMatchObject([{ status: "pass" }]);
});

test("a change whose answer never comes, on a connection that stays open, is found by its receipt", async () => {
  const pipeline = await remotePipeline({ tables: [{ name: "orders", key: ["id"], load: "append" }] });
  await Promise.all([pipeline.publish(orders(1)), wire.lose("reply", /SAVEPOINT guarded/)]);
  expect(await pipeline.ids()).toEqual([1]);
});

test("a store that applies a rollback and then hangs leaves it unknown, until it answers", async () => {
  const pipeline = await remotePipeline();
  await pipeline.publish(orders(1));
  const bad = await pipeline.publish(orders(2));
  const rollBack = () => tidegate.api.post(`/publishes/${bad.id}/rollback`, { reason: "bad data" });
  await Promise.all([rollBack(), wire.lose("reply", /SAVEPOINT guarded/).then(wire.hang)]);
  await expect.poll(() => show(bad), { interval: 250 }).toMatchObject({ state: "unknown" });
  expect(await rollBack()).toMatchObject({
    verdict: expect.stringContaining("whether the rollback took effect"),
  });

  wire.cut();
  expect([(await pipeline.settled(bad)).state, await pipeline.ids()]).toEqual(["rolled_back", [1]]);
});

test("a query that is only slow is left to run, once", async () => {
  await tidegate.api.put("/stores/patient", {
    ...gate.warehouse.store,
    url: `${wire.url}?connect_timeout=4`,
  });
  const checks = [{ type: "sql", name: "slow", query: "SELECT FROM pg_sleep(6.5) WHERE random() > 1" }];
  const pipeline = await remotePipeline({ store: "patient", tables: [{ name: "orders", checks }] });
  const publish = await pipeline.open();
  await pipeline.write(publish, orders(1));
  await ask(publish, "submit");
  const sleepers = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'`;
  await expect.poll(() => gate.warehouse.admin.sql(sleepers)).toHaveLength(1);
  let isRepeated = false;
  void wire.lose("request", /pg_sleep/).then(() => {
    isRepeated = true;
  });
  expect([(await pipeline.settled(publish)).state, isRepeated]).toEqual(["published", false]);
});
