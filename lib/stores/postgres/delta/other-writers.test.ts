import { expect, test } from "vitest";
import type { PublishView } from "@/lib/model/publishes/publish";
import { contents, existingOrders, leaveOpen, rows, type TableInput } from "@/lib/testing/deltas";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const ORDERS =
  "CREATE TABLE orders (id int, day int, total int); INSERT INTO orders VALUES (1, 1, 10), (2, 2, 20);";
const DELTA = rows("id, day, total", "(1, 1, 11), (3, 1, 30)");
const UPSERT: TableInput = { load: "upsert" };
const PARTITION: TableInput = { load: "partition", partitionBy: ["day"] };
const REPLACE: TableInput = { load: "replace" };

test.each([
  { ...REPLACE, write: "INSERT INTO orders VALUES (4, 4, 40)" },
  { ...PARTITION, write: "INSERT INTO orders VALUES (4, 1, 40)" },
  { ...UPSERT, write: "UPDATE orders SET total = 0 WHERE id = 1" },
  { ...UPSERT, write: "INSERT INTO orders VALUES (3, 3, 3)" },
  { ...UPSERT, write: "DELETE FROM orders WHERE id = 1" },
])("$load turns stale after $write", async ({ write, ...mode }) => {
  const pipeline = await existingOrders(gate, mode, ORDERS);
  const waiting = await pipeline.load(DELTA);
  await pipeline.read(write);
  const written = await contents(pipeline);
  const stale = await pipeline.approve(waiting);
  expect([stale.state, await contents(pipeline)]).toEqual(["stale", written]);
  const again = await pipeline.act(stale, "reaudit");
  await expect(pipeline.approve(waiting)).rejects.toThrow("evidence_changed");
  expect((await pipeline.approve(again)).state).toBe("published");
});

test.each([UPSERT, PARTITION, REPLACE])(
  "$load keeps a row that was written while the load ran",
  async (mode) => {
    const pipeline = await existingOrders(gate, mode, ORDERS);
    await pipeline.define({ approval: "auto", tables: [{ name: "orders", key: ["id"], ...mode }] });
    const loading = await pipeline.open();
    await pipeline.write(loading, DELTA);
    await pipeline.read("UPDATE orders SET total = 0 WHERE id = 1");
    const stale = await pipeline.act(loading, "submit");
    expect([stale.state, await contents(pipeline)]).toEqual(["stale", ["(1,1,0)", "(2,2,20)"]]);
    await pipeline.approve(await pipeline.act(stale, "reaudit"));
    expect(await contents(pipeline)).toContain("(1,1,11)");
  },
);

test.each([UPSERT, PARTITION])("$load goes live beside a write to other rows", async (mode) => {
  const pipeline = await existingOrders(gate, mode, ORDERS);
  const waiting = await pipeline.load(DELTA);
  await pipeline.read("UPDATE orders SET total = 0 WHERE id = 2");
  await pipeline.approve(waiting);
  expect(await contents(pipeline)).toEqual(["(1,1,11)", "(2,2,0)", "(3,1,30)"]);
});

test("a table that someone made and filled while the first publish waited is not replaced", async () => {
  const pipeline = await existingOrders(gate, REPLACE, "SELECT");
  const waiting = await pipeline.load(DELTA);
  await pipeline.read(ORDERS);
  expect([(await pipeline.approve(waiting)).state, await pipeline.ids()]).toEqual(["stale", [1, 2]]);
});

test("a key that an application took while an append waited is not doubled", async () => {
  const pipeline = await existingOrders(gate, { load: "append" }, ORDERS);
  const waiting = await pipeline.load(rows("id, day, total", "(3, 3, 30)"));
  await pipeline.read("INSERT INTO orders VALUES (3, 3, 3)");
  expect([(await pipeline.approve(waiting)).state, await pipeline.ids()]).toEqual(["blocked", [1, 2, 3]]);
});

test.each([UPSERT, PARTITION, REPLACE])(
  "$load: a rollback keeps what was written to a later column",
  async (mode) => {
    const pipeline = await existingOrders(gate, mode, ORDERS);
    const published = await pipeline.publish(DELTA);
    await pipeline.read(
      "ALTER TABLE orders ADD note text DEFAULT '-'; UPDATE orders SET note = 'mine' WHERE id = 3",
    );
    expect((await pipeline.rollBack(published)).reason).toContain("Someone else has changed 1 row");
    await pipeline.read("UPDATE orders SET note = '-'");
    await pipeline.rollBack(published);
    expect(await contents(pipeline)).toEqual(["(1,1,10,-)", "(2,2,20,-)"]);
  },
);

test("an open write holds up neither the application's other writes nor other audits", async () => {
  const pipeline = await existingOrders(gate, UPSERT, ORDERS);
  const other = await gate.pipeline();
  const hold = () =>
    leaveOpen(gate.warehouse.writer, `UPDATE ${pipeline.target}.orders SET total = 0 WHERE id = 2`);
  const progress = async ({ id }: PublishView) =>
    (await tidegate.api.get<PublishView>(`/publishes/${id}`)).progress;
  const goesOnBeside = async (waiting: PublishView[]) => {
    for (const one of waiting)
      await expect.poll(() => progress(one), { timeout: 15_000 }).toContain("Waiting for");
    await pipeline.read("SET lock_timeout = '5s'; UPDATE orders SET total = total + 1 WHERE id = 1");
    expect((await other.load(orders(1))).state).toBe("pending");
  };

  let write = await hold();
  const submitted: PublishView[] = [];
  for (const id of [3, 4, 5, 6]) {
    const publish = await pipeline.open();
    await pipeline.write(publish, rows("id, day, total", `(${id}, 1, 1)`));
    submitted.push(await tidegate.api.post(`/publishes/${publish.id}/submit`));
  }
  await goesOnBeside(submitted);
  await write.commit();

  const [first] = (await Promise.all(submitted.map(pipeline.settled))) as [PublishView];
  for (const [action, body, ids] of [
    ["approve", { evidence: first.evidence }, [1, 2, 3]],
    ["rollback", { reason: "bad data" }, [1, 2]],
  ] as const) {
    write = await hold();
    await tidegate.api.post(`/publishes/${first.id}/${action}`, body);
    await goesOnBeside([first]);
    await write.commit();
    await pipeline.settled(first);
    expect(await pipeline.ids()).toEqual(ids);
  }
});
