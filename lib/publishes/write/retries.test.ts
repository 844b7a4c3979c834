import { afterAll, beforeAll, expect, test } from "vitest";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";
import { startTripwire, type Tripwire } from "@/lib/testing/tripwire";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

let wire: Tripwire;
beforeAll(async () => {
  wire = await startTripwire(gate.warehouse.store.url);
  await tidegate.api.put("/stores/warehouse", { ...gate.warehouse.store, url: wire.url });
});
afterAll(() => wire.close());

/** Breaks every connection to the store as `work` sends a statement. */
async function cutAt<T>(statement: RegExp, work: () => Promise<T>): Promise<T> {
  const [done] = await Promise.all([work(), wire.lose("reply", statement).then(() => wire.cut())]);
  return done;
}

test("a connection lost in opening, sealing, auditing and applying costs no attempt and no row", async () => {
  const pipeline = await gate.pipeline({ tables: [{ name: "orders", key: ["id"], load: "append" }] });
  await pipeline.publish(orders(1));
  const publish = await cutAt(/CREATE SCHEMA/, () => pipeline.open());
  await pipeline.write(publish, orders(2));
  await cutAt(/CREATE SCHEMA/, () => pipeline.act(publish, "submit"));
  await cutAt(/count\(\*\)/, () => pipeline.act(publish, "reaudit"));
  const audited = await cutAt(/SAVEPOINT rehearsal/, () => pipeline.act(publish, "reaudit"));
  const done = await cutAt(/LOCK TABLE/, () => pipeline.approve(audited));
  expect(done).toMatchObject({ state: "published", attempt: 1 });
  expect(await pipeline.ids()).toEqual([1, 2]);
});

test("a check that was cut off still fails, and its failure stands once its cause has gone", async () => {
  const { writer } = gate.warehouse;
  await writer.sql("CREATE SCHEMA outside; CREATE TABLE outside.alarms AS SELECT 1 AS id");
  const checks = [{ type: "sql", name: "calm", query: "SELECT id FROM outside.alarms" } as const];
  const pipeline = await gate.pipeline({ approval: "auto", tables: [{ name: "orders", checks }] });
  const blocked = await cutAt(/outside\.alarms/, () => pipeline.load(orders(1)));
  expect(blocked.results).toContainEqual(expect.objectContaining({ name: "calm", status: "fail" }));

  await writer.sql("DELETE FROM outside.alarms");
  expect((await pipeline.act(blocked, "submit")).state).toBe("blocked");
  await expect(pipeline.ids()).rejects.toThrow("does not exist");
});
