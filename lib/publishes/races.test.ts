import { expect, test } from "vitest";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { createPerson } from "@/lib/testing/people";
import { connect } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);
const receipts = async () =>
  (await gate.warehouse.admin.sql("SELECT count(*)::int FROM tidegate.receipts"))[0].count;

test("ten simultaneous approvals publish once", async () => {
  const pipeline = await gate.pipeline();
  const pending = await pipeline.load(orders(1, 2));
  const other = await createPerson(tidegate.url, "approver");
  const before = await receipts();
  const approve = (api) =>
    api.call("POST", `/publishes/${pending.id}/approve`, { evidence: pending.evidence });
  const replies = await Promise.all(
    Array.from({ length: 10 }, (_, n) => approve(n % 2 ? other.api : tidegate.api)),
  );

  expect(replies.map(({ status }) => status).sort()).toEqual([...Array(5).fill(200), ...Array(5).fill(409)]);
  expect((await pipeline.settled(pending)).approvals).toHaveLength(1);
  expect([await pipeline.ids(), await receipts()]).toEqual([[1, 2], before + 1]);
});

test("ten simultaneous submits audit and publish once", async () => {
  const pipeline = await gate.pipeline({ approval: "auto" });
  const publish = await pipeline.open();
  await pipeline.write(publish, orders(1));
  const before = await receipts();
  const done = await Promise.all(Array.from({ length: 10 }, () => pipeline.act(publish, "submit")));
  expect(done.map(({ state }) => state)).toEqual(Array(10).fill("published"));
  expect([await pipeline.ids(), await receipts()]).toEqual([[1], before + 1]);
});

test("an overtaken publish turns stale, and after a new audit needs a person", async () => {
  const pipeline = await gate.pipeline({ approval: "auto" });
  const slow = await pipeline.open("slow");
  await pipeline.write(slow, orders(1));
  await pipeline.publish(orders(2), "quick");

  const stale = await pipeline.act(slow, "submit");
  expect(stale).toMatchObject({ state: "stale", verdict: expect.stringContaining("the publish of `quick`") });
  await expect(pipeline.approve(stale)).rejects.toThrow(/409/);

  const again = await pipeline.act(stale, "reaudit");
  expect([again.state, await pipeline.ids()]).toEqual(["pending", [2]]);
  await expect(pipeline.approve(stale)).rejects.toThrow(/evidence_changed/);
  await pipeline.approve(again);
  expect(await pipeline.ids()).toEqual([1]);
});

test("of two publishes approved at once, one goes live and the other turns stale", async () => {
  const pipeline = await gate.pipeline();
  const both = [await pipeline.load(orders(0)), await pipeline.load(orders(1))];
  await Promise.all(
    both.map(({ id, evidence }) => tidegate.api.call("POST", `/publishes/${id}/approve`, { evidence })),
  );
  await expect
    .poll(async () => (await Promise.all(both.map(pipeline.settled))).map(({ state }) => state).sort())
    .toEqual(["published", "stale"]);
  const [winner] = await pipeline.ids();
  expect((await pipeline.settled(both[winner])).state).toBe("published");
});

test("a rollback makes a branch that was cut from the bad data stale", async () => {
  const pipeline = await gate.pipeline({ tables: [{ name: "orders", key: ["id"], start: "copy" }] });
  await pipeline.publish(orders(1));
  const bad = await pipeline.publish("INSERT INTO orders VALUES (666)");
  const builtOnIt = await pipeline.load("INSERT INTO orders VALUES (2)");
  await pipeline.rollBack(bad);
  expect([(await pipeline.settled(builtOnIt)).state, await pipeline.ids()]).toEqual(["stale", [1]]);
});

test("a check runs again when a table that it read has changed, and decides the publish", async () => {
  const customers = await gate.pipeline({ tables: [{ name: "customers", key: ["id"] }] });
  const loadCustomers = (ids) =>
    customers.publish(`CREATE TABLE customers AS SELECT unnest(ARRAY[${ids}]) AS id`);
  const checks = [{ type: "relationships", column: "id", to: "customers", field: "id" }];
  const pipeline = await gate.pipeline({ target: customers.target, tables: [{ name: "orders", checks }] });

  await loadCustomers([1, 2]);
  const stillFine = await pipeline.load(orders(1));
  await loadCustomers([1, 2, 3]);
  const published = await pipeline.approve(stillFine);
  expect([published.state, published.timeline.map(({ event }) => event)]).toEqual([
    "published",
    expect.arrayContaining(["recheck"]),
  ]);

  const orphaned = await pipeline.load(orders(1, 3));
  await loadCustomers([1, 2]);
  expect(await pipeline.approve(orphaned)).toMatchObject({
    state: "blocked",
    results: [{ status: "fail", failedRows: 1 }],
  });
  expect(await pipeline.ids()).toEqual([1]);
  await loadCustomers([1]);
});

test("a check on a table that no pipeline publishes says so", async () => {
  await gate.warehouse.writer.sql("CREATE SCHEMA raw; CREATE TABLE raw.source AS SELECT 1 AS id");
  const checks = [{ type: "sql", query: "SELECT id FROM orders EXCEPT SELECT id FROM raw.source" }];
  const pipeline = await gate.pipeline({ tables: [{ name: "orders", checks }] });
  expect((await pipeline.load(orders(1))).results).toMatchObject([
    { status: "pass", unversionedReads: ["raw.source"] },
  ]);
});

test("a killed writer's retry doubles no row", async () => {
  const pipeline = await gate.pipeline({
    approval: "auto",
    tables: [{ name: "orders", start: "copy", checks: [{ type: "not_null", column: "id" }] }],
  });
  await pipeline.publish(orders(1));
  const killed = await pipeline.open("day 2");
  await pipeline.write(killed, "INSERT INTO orders VALUES (2)");

  expect(await pipeline.open("day 2")).toMatchObject({ id: killed.id, state: "writing" });
  const retry = await pipeline.open("day 2", true);
  await pipeline.write(retry, "INSERT INTO orders VALUES (2), (3)");
  await expect(pipeline.act(killed, "submit")).rejects.toThrow(/409.*abandoned/);
  await pipeline.act(retry, "submit");

  expect(await pipeline.ids()).toEqual([1, 2, 3]);
  await expect
    .poll(() => gate.warehouse.admin.sql("SELECT FROM pg_namespace WHERE nspname = $1", [killed.branch]))
    .toEqual([]);
});

test("readers of six tables never see a mixed version or an empty table, and only an old snapshot must try again", async () => {
  const names = ["t1", "t2", "t3", "t4", "t5", "t6"];
  const pipeline = await gate.pipeline({ tables: names.map((name) => ({ name, key: ["id"] })) });
  const load = (version) => names.map((name) => `CREATE TABLE ${name} AS SELECT ${version} AS id`).join(";");
  await pipeline.publish(load(0));

  let isReading = true;
  const seen = new Set();
  const read = async (order, isolation) => {
    const client = await connect(gate.warehouse.writer.url);
    const statements = order.map((name) => `SELECT max(id) AS id FROM ${pipeline.target}.${name}`);
    while (isReading) {
      try {
        const replies = await client.query(
          `BEGIN ISOLATION LEVEL ${isolation}; ${statements.join(";")}; COMMIT`,
        );
        seen.add([...new Set(replies.flatMap(({ rows }) => rows.map(({ id }) => String(id))))].join("+"));
      } catch (error) {
        if (error.code !== "40001" || isolation !== "REPEATABLE READ") throw error;
        await client.query("ROLLBACK");
      }
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
    await client.end();
  };
  const readers = Promise.all([
    read(names, "READ COMMITTED"),
    read(names.toReversed(), "READ COMMITTED"),
    read(names.toReversed(), "REPEATABLE READ"),
  ]);
  try {
    await expect.poll(() => seen.has("0")).toBe(true);
    for (const version of [1, 2, 3]) {
      const published = await pipeline.publish(load(version));
      await expect.poll(() => seen.has(String(version))).toBe(true);
      if (version === 2) await pipeline.rollBack(published);
    }
  } finally {
    isReading = false;
    await readers;
  }
  expect([...seen].sort()).toEqual(["0", "1", "2", "3"]);
});
