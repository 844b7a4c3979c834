import { afterAll, beforeAll, expect, test } from "vitest";
import { orders, testPipeline } from "@/lib/testing/gate";
import { spawnTidegate, type TidegateProcess } from "@/lib/testing/process";
import { startTripwire, type Tripwire } from "@/lib/testing/tripwire";
import { createWarehouse, type Warehouse } from "@/lib/testing/warehouse";

const SWAP = /SAVEPOINT guarded/;

let tidegate: TidegateProcess;
let warehouse: Warehouse;
let wire: Tripwire;
beforeAll(async () => {
  [tidegate, warehouse] = await Promise.all([spawnTidegate(), createWarehouse()]);
  wire = await startTripwire(warehouse.store.url);
  await tidegate.api.put("/stores/warehouse", { ...warehouse.store, url: wire.url });
});
afterAll(async () => {
  wire.close();
  await tidegate.stop();
  await warehouse.drop();
});

const ask = (publish, action) =>
  tidegate.api.post(`/publishes/${publish.id}/${action}`, { evidence: publish.evidence, reason: "test" });
const stateOf = async ({ id }) => (await tidegate.api.get(`/publishes/${id}`)).state;
const swapsOf = async ({ target }) =>
  (
    await warehouse.admin.sql(
      "SELECT count(*)::int FROM tidegate.receipts WHERE applied AND details::text LIKE $1",
      [`%${target}%`],
    )
  )[0].count;

/** The table is named for the target, so that its receipts can be told from other tests'. */
async function withPending() {
  const pipeline = await testPipeline(tidegate.api, warehouse);
  const table = pipeline.target;
  await pipeline.define({ tables: [{ name: table, key: ["id"] }] });
  await pipeline.publish(`CREATE TABLE ${table} AS SELECT 1 AS id`);
  const pending = await pipeline.load(`CREATE TABLE ${table} AS SELECT 2 AS id`);
  return { pipeline, pending, live: () => pipeline.ids(table) };
}

test("kill -9 just before the swap ends published, once, after a restart", async () => {
  const { pipeline, pending, live } = await withPending();
  await Promise.all([wire.lose("request", SWAP), ask(pending, "approve")]);
  await tidegate.kill();
  expect(await live()).toEqual([1]);

  await tidegate.restart();
  expect((await pipeline.settled(pending)).state).toBe("published");
  expect([await live(), await swapsOf(pipeline)]).toEqual([[2], 2]);
});

test("an audit that was killed runs again, and records its results once", async () => {
  const pipeline = await testPipeline(tidegate.api, warehouse);
  const publish = await pipeline.open();
  await pipeline.write(publish, orders(1, null));
  await Promise.all([wire.lose("reply", /FILTER \(WHERE/), ask(publish, "submit")]);
  await tidegate.restart();
  const audited = await pipeline.settled(publish);
  expect([audited.state, audited.results.map(({ status }) => status)]).toEqual(["blocked", ["fail", "pass"]]);
});

test("a lost reply is unknown and holds the target, until the receipt decides", async () => {
  const { pipeline, pending, live } = await withPending();
  const neighbour = await testPipeline(tidegate.api, warehouse, { target: pipeline.target });
  const queued = await neighbour.load(orders(7));
  await Promise.all([wire.lose("reply", SWAP), ask(pending, "approve")]);
  wire.cut({ down: true });
  await expect.poll(() => stateOf(pending)).toBe("unknown");
  await ask(queued, "approve");
  await expect
    .poll(async () => (await tidegate.api.get(`/publishes/${queued.id}`)).progress)
    .toMatch(/holds the target/);

  wire.cut({ down: false });
  expect((await pipeline.settled(pending)).state).toBe("published");
  expect((await neighbour.settled(queued)).state).toBe("published");
  expect([await live(), await neighbour.ids(), await swapsOf(pipeline)]).toEqual([[2], [7], 2]);
});

test("a person can resolve what the store cannot, and the publish can still be rolled back", async () => {
  const { pipeline, pending, live } = await withPending();
  await Promise.all([wire.lose("reply", SWAP), ask(pending, "approve")]);
  wire.cut({ down: true });
  await expect.poll(() => stateOf(pending)).toBe("unknown");
  const resolved = await tidegate.api.post(`/publishes/${pending.id}/resolve`, {
    applied: true,
    reason: "saw the rows",
  });
  expect(resolved.state).toBe("published");

  wire.cut({ down: false });
  await pipeline.rollBack(pending);
  expect(await live()).toEqual([1]);
});

test("a submit whose answer was lost can be repeated", async () => {
  const pipeline = await testPipeline(tidegate.api, warehouse, { approval: "auto" });
  const publish = await pipeline.open();
  await pipeline.write(publish, orders(1));
  const lost = wire.lose("reply", /COMMIT\0/).then(() => wire.cut({ down: true }));
  expect((await tidegate.api.call("POST", `/publishes/${publish.id}/submit`)).status).toBe(503);
  await lost;
  wire.cut({ down: false });
  expect((await pipeline.act(publish, "submit")).state).toBe("published");
  expect(await pipeline.ids()).toEqual([1]);
});
