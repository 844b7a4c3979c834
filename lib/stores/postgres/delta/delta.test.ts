import { expect, test } from "vitest";
import type { DefinitionInput } from "@/lib/model/pipelines/definition";
import type { PublishView } from "@/lib/model/publishes/publish";
import { blockers, contents, existingOrders, rows, type TableInput } from "@/lib/testing/deltas";
import { withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const ordersOf = (table: TableInput, rest: Partial<DefinitionInput> = {}) =>
  gate.pipeline({ tables: [{ name: "orders", ...table }], ...rest });

test("an upsert goes into an existing table, and a rollback restores its rows exactly", async () => {
  const { reader } = gate.warehouse;
  const pipeline = await existingOrders(
    gate,
    { load: "upsert" },
    `CREATE TABLE orders (id bigint PRIMARY KEY, price numeric CHECK (price >= 0), note text DEFAULT 'none',
                          doubled numeric GENERATED ALWAYS AS (price * 2) STORED, edits int NOT NULL DEFAULT 0);
     CREATE TABLE lines (order_id bigint REFERENCES orders ON DELETE CASCADE);
     CREATE FUNCTION count_edit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.edits = OLD.edits + 1; RETURN NEW; END';
     CREATE TRIGGER count_edit BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION count_edit();
     INSERT INTO orders (id, price, note) VALUES (1, 1.50, 'kept'), (2, 2.0, 'kept');
     INSERT INTO lines VALUES (2);
     GRANT SELECT ON orders TO ${reader.name}`,
  );
  await pipeline.read(`GRANT USAGE ON SCHEMA ${pipeline.target} TO ${reader.name}`);
  const before = await contents(pipeline);

  expect(blockers(await pipeline.load(rows("id, price", "(2, -1.0)")))).toContain("orders_price_check");
  const waiting = await pipeline.load(rows("id, price", "(2, 20.0), (3, 30.0)"));
  expect(waiting.tables[0]).toMatchObject({ rowsBefore: 1, rowsAfter: 2 });
  expect(await contents(pipeline)).toEqual(before);

  const published = await pipeline.approve(waiting);
  expect(await contents(pipeline)).toEqual([
    "(1,1.50,kept,3.00,0)",
    "(2,20.0,kept,40.0,1)",
    "(3,30.0,none,60.0,0)",
  ]);
  expect(await reader.sql(`SELECT FROM ${pipeline.target}.orders`)).toHaveLength(3);

  expect((await pipeline.rollBack(published)).state).toBe("rolled_back");
  expect(await contents(pipeline)).toEqual(before);
  expect(await contents(pipeline, "lines")).toEqual(["(2)"]);
});

test("null or repeated keys block an upsert, and no waiver gets past that", async () => {
  const pipeline = await ordersOf({ key: ["id"], load: "upsert" });
  const { results, state } = await pipeline.load(rows("id", "(1), (1), (NULL)"));
  expect(state).toBe("blocked");
  expect(results.find(({ waivable }) => !waivable)?.message).toContain("null or repeated");
});

test("a rollback stops where someone else has changed its rows, and passes over their other changes", async () => {
  const pipeline = await ordersOf({ key: ["id"], load: "upsert" }, { approval: "auto" });
  await pipeline.publish(rows("id, price", "(1, 10), (2, 20)"));
  const second = await pipeline.publish(rows("id, price", "(2, 21)"));
  const byHand = (sql: string) => gate.warehouse.admin.sql(`UPDATE ${pipeline.target}.orders SET ${sql}`);

  await byHand("price = price + 100");
  const refused = await pipeline.rollBack(second);
  expect(refused.state).toBe("published");
  expect(refused.reason).toContain("Someone else has changed 1 row");
  expect(await contents(pipeline)).toEqual(["(1,110)", "(2,121)"]);

  await byHand("price = 21 WHERE id = 2");
  await pipeline.rollBack(second);
  expect(await contents(pipeline)).toEqual(["(1,110)", "(2,20)"]);
});

test("a day loaded twice gives the rows of one run, and other days are left alone", async () => {
  const pipeline = await ordersOf(
    { key: ["id"], load: "partition", partitionBy: ["day"] },
    { approval: "auto" },
  );
  await pipeline.publish(rows("id, day", "(1, 1), (2, 2), (3, 2)"));
  await pipeline.publish(rows("id, day", "(3, 2), (4, 2)"));
  const again = await pipeline.publish(rows("id, day", "(3, 2), (4, 2)"));
  expect(await pipeline.ids()).toEqual([1, 3, 4]);

  expect(blockers(await pipeline.load(rows("id, day", "(1, 3)")))).toContain("unique");
  await pipeline.rollBack(again);
  expect(await pipeline.ids()).toEqual([1, 3, 4]);
});

test("of waiting partitions, one that shares a unique value or a day with a published one stays out", async () => {
  const pipeline = await ordersOf({ key: ["id"], load: "partition", partitionBy: ["day"] });
  const waiting: PublishView[] = [];
  for (const values of ["(1, 1)", "(2, 2)", "(1, 3)", "(4, 1)"])
    waiting.push(await pipeline.load(rows("id, day", values)));
  const [first, apart, sameId, sameDay] = waiting as [PublishView, PublishView, PublishView, PublishView];

  const ends = await Promise.all([first, apart].map(pipeline.approve));
  expect(ends.map(({ state }) => state)).toEqual(["published", "published"]);
  expect((await pipeline.approve(sameId)).state).toBe("blocked");
  await expect.poll(async () => (await pipeline.settled(sameDay)).state).toBe("stale");
  expect(await contents(pipeline)).toEqual(["(1,1)", "(2,2)"]);
});

test("of two upserts of one key that were cut from the same base, one goes live", async () => {
  const pipeline = await ordersOf({ key: ["id"], load: "upsert" }, { approval: "auto" });
  const rivals = [await pipeline.open(), await pipeline.open()];
  for (const [n, rival] of rivals.entries()) await pipeline.write(rival, rows("id, by", `(1, ${n})`));
  const states = (await Promise.all(rivals.map((rival) => pipeline.act(rival, "submit")))).map(
    ({ state }) => state,
  );
  expect(states.toSorted()).toEqual(["published", "stale"]);
  expect(await contents(pipeline)).toEqual([`(1,${states.indexOf("published")})`]);
});

test("a key is appended once, however often it is submitted or tried afresh", async () => {
  const pipeline = await ordersOf(
    { load: "append", checks: [{ type: "not_null", column: "id" }] },
    { approval: "auto" },
  );
  await pipeline.publish(rows("id", "(1)"));
  const batch = await pipeline.open("batch");
  await pipeline.write(batch, rows("id", "(1), (2)"));
  await Promise.all(Array.from({ length: 10 }, () => pipeline.act(batch, "submit")));
  await expect(pipeline.open("batch", true)).rejects.toThrow("already in `orders`");
  expect(await pipeline.ids()).toEqual([1, 1, 2]);

  await pipeline.rollBack(batch);
  expect(await pipeline.ids()).toEqual([1]);
  await pipeline.publish(rows("id", "(3)"), "batch");
  expect(await pipeline.ids()).toEqual([1, 3]);
});

test("tables of different modes go live together, judged as they would be afterwards", async () => {
  const pipeline = await gate.pipeline({
    approval: "auto",
    tables: [
      { name: "customers", key: ["id"], load: "replace" },
      {
        name: "orders",
        key: ["id"],
        load: "upsert",
        checks: [
          { type: "relationships", column: "customer", to: "customers", field: "id" },
          { type: "row_count", min: 2 },
        ],
      },
      { name: "totals", key: ["id"] },
    ],
  });
  const load = (customers: string, orders: string, total: number) =>
    rows("id", customers, "customers") + rows("id, customer", orders) + rows("id", `(${total})`, "totals");
  const all = () => Promise.all(["customers", "orders", "totals"].map(pipeline.ids));
  await pipeline.publish(load("(1), (2)", "(10, 1), (20, 2)", 2));

  // Order 10 is not in the delta, and would lose its customer.
  expect(blockers(await pipeline.load(load("(2)", "(30, 2)", 3)))).toContain("relationships");
  const second = await pipeline.publish(load("(1), (2), (3)", "(30, 3)", 3));
  expect(await all()).toEqual([[1, 2, 3], [10, 20, 30], [3]]);
  await pipeline.rollBack(second);
  expect(await all()).toEqual([[1, 2], [10, 20], [2]]);
});

test("a delta can add a column, which a rollback removes and no later delta must fill", async () => {
  const pipeline = await ordersOf({ key: ["id"], load: "upsert" }, { approval: "auto" });
  await pipeline.publish(rows("id", "(1)"));
  const wider = await pipeline.publish(rows("id, note", "(1, 'a'), (2, 'b')"));
  expect(await contents(pipeline)).toEqual(["(1,a)", "(2,b)"]);
  await pipeline.rollBack(wider);
  await pipeline.publish(rows("id", "(3)"));
  expect(await contents(pipeline)).toEqual(["(1)", "(3)"]);
});

test("rows within the tolerance go to quarantine, and beyond it the batch is blocked", async () => {
  const pipeline = await ordersOf(
    { load: "append", quarantine: true, checks: [{ type: "range", column: "id", min: 1, tolerance: 0.01 }] },
    { approval: "auto" },
  );
  const batch = (from: number) => `CREATE TABLE orders AS SELECT generate_series(${from}, 199) AS id`;
  expect((await pipeline.load(batch(-5))).state).toBe("blocked");

  const published = await pipeline.publish(batch(0));
  expect(await pipeline.read("SELECT min(id), count(*)::int FROM orders")).toEqual([{ min: 1, count: 199 }]);
  expect(await pipeline.read("SELECT data FROM orders_quarantine")).toEqual([{ data: { id: 0 } }]);
  await pipeline.rollBack(published);
  expect(await pipeline.read("SELECT FROM orders UNION ALL SELECT FROM orders_quarantine")).toEqual([]);
});
