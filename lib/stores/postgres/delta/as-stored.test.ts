import { expect, test } from "vitest";
import { blockers, contents, existingOrders, rows, type TableInput, trigger } from "@/lib/testing/deltas";
import { withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const MODES: TableInput[] = [
  { load: "upsert" },
  { load: "partition", partitionBy: ["id"] },
  { load: "replace" },
  { load: "append" },
];
const ORDERS = "CREATE TABLE orders (id int PRIMARY KEY, total int);";
const NOT_NEGATIVE = { type: "range", column: "total", min: 0 } as const;

test.each(MODES)("$load: a generated column is audited as the live table computes it", async (mode) => {
  const pipeline = await existingOrders(
    gate,
    { ...mode, checks: [NOT_NEGATIVE] },
    "CREATE TABLE orders (id int, price int, total int GENERATED ALWAYS AS (-price) STORED)",
    { approval: "auto" },
  );
  expect(blockers(await pipeline.load(rows("id, price, total", "(1, 30, 30)")))).toContain("range_total");
  await pipeline.publish(rows("id, price", "(2, -5)"));
  expect(await contents(pipeline)).toEqual(["(2,-5,5)"]);
});

test.each(MODES)("$load: rows that a trigger drops do not count", async (mode) => {
  const pipeline = await existingOrders(
    gate,
    { ...mode, checks: [{ type: "row_count", min: 10 }] },
    ORDERS + trigger("sift", "BEFORE INSERT", "IF NEW.id > 6 THEN RETURN NULL; END IF"),
    { approval: "auto" },
  );
  const publish = await pipeline.load("CREATE TABLE orders AS SELECT generate_series(1, 10) id, 1 total");
  expect(await pipeline.ids()).toEqual([]);
  expect(blockers(publish)).toContain("row_count");
});

test("a check's own SQL reads what triggers and defaults make of the rows, beside a new column", async () => {
  const pipeline = await existingOrders(
    gate,
    {
      load: "append",
      checks: [
        { type: "sql", name: "odd", query: "SELECT * FROM orders WHERE total <> tag OR state = 'new'" },
      ],
    },
    `CREATE TABLE orders (id int, total int, state text DEFAULT 'new');
     ${trigger("double", "BEFORE INSERT", "NEW.total = NEW.total * 2")}`,
    { approval: "auto" },
  );
  expect(blockers(await pipeline.load(rows("id, total, tag", "(1, 1, 2)")))).toContain("odd: ");
  await pipeline.publish(rows("id, total, state, tag", "(2, 1, 'paid', 2), (1, 2, 'paid', 4)"));
  expect(await contents(pipeline)).toEqual(["(1,4,paid,4)", "(2,2,paid,2)"]);
});

test.each(MODES)("$load: stamps, counters and an audit log keep working", async (mode) => {
  const pipeline = await existingOrders(
    gate,
    { ...mode, checks: [{ type: "not_null", column: "serial" }] },
    `CREATE TABLE orders (id int, updated_at timestamptz, serial serial, etag text DEFAULT '');
     CREATE TABLE log (id int);
     INSERT INTO orders (id, updated_at) VALUES (1, '2020-01-01');
     ${trigger("stamp", "BEFORE INSERT OR UPDATE", "NEW.updated_at = clock_timestamp(); NEW.etag = random()")}
     ${trigger("note", "AFTER INSERT OR UPDATE", "INSERT INTO log VALUES (NEW.id)")}`,
  );
  const before = await contents(pipeline);
  const published = await pipeline.publish(rows("id, updated_at", "(2, '2021-01-01'::timestamptz)"));
  expect(await pipeline.read("SELECT id FROM orders WHERE updated_at > '2022-01-01'")).toEqual([{ id: 2 }]);
  expect(await pipeline.ids("log")).toEqual([2]);
  await pipeline.rollBack(published);
  expect(await contents(pipeline)).toEqual(before);
});

test.each([
  ["a new trigger", trigger("negate", "BEFORE INSERT", "NEW.total = -NEW.total")],
  ["a change to what a trigger reads", "UPDATE rates SET rate = -1"],
  ["a new column with a default", "ALTER TABLE orders ADD state text DEFAULT 'new'"],
])("%s between the audit and the approval makes a delta stale", async (_, change) => {
  const pipeline = await existingOrders(
    gate,
    { load: "upsert", checks: [NOT_NEGATIVE] },
    `${ORDERS} CREATE TABLE rates AS SELECT 1 AS rate;
     ${trigger("convert", "BEFORE INSERT", "NEW.total = NEW.total * (SELECT rate FROM rates)")}`,
  );
  const waiting = await pipeline.load(rows("id, total", "(1, 30)"));
  await pipeline.read(change);
  expect(await pipeline.approve(waiting)).toMatchObject({
    state: "stale",
    reason: expect.stringContaining("as they were audited"),
  });
  expect(await pipeline.ids()).toEqual([]);
});

const REWRITE = trigger("rewrite", "AFTER INSERT", "UPDATE orders SET total = total - 20 WHERE id = NEW.id");

test.each([
  ["writes to the table itself", REWRITE],
  ["changes `id`", trigger("shift", "BEFORE INSERT", "NEW.id = NEW.id + 1")],
  ["`mirror`", "CREATE RULE mirror AS ON INSERT TO orders DO INSTEAD NOTHING"],
])("what cannot be audited is refused by name: %s", async (words, attached) => {
  const pipeline = await existingOrders(gate, { load: "upsert" }, ORDERS + attached, { approval: "auto" });
  expect(blockers(await pipeline.load(rows("id, total", "(1, 30)")))).toContain(words);
  expect(await pipeline.ids()).toEqual([]);
});

test("replace audits and rolls back a table whose trigger writes to the table itself", async () => {
  const pipeline = await existingOrders(
    gate,
    { load: "replace", checks: [NOT_NEGATIVE] },
    `${ORDERS} INSERT INTO orders VALUES (9, 9); ${REWRITE}`,
  );
  expect(blockers(await pipeline.load(rows("id, total", "(1, 10)")))).toContain("range_total");
  const published = await pipeline.publish(rows("id, total", "(1, 30)"));
  expect(await contents(pipeline)).toEqual(["(1,10)"]);
  await pipeline.rollBack(published);
  expect(await contents(pipeline)).toEqual(["(9,9)"]);
});

test("an upsert that would cascade to another table is refused", async () => {
  const pipeline = await existingOrders(
    gate,
    { load: "upsert" },
    `CREATE TABLE orders (id int PRIMARY KEY, code int UNIQUE); INSERT INTO orders VALUES (1, 10);
     CREATE TABLE lines (code int REFERENCES orders (code) ON UPDATE SET NULL); INSERT INTO lines VALUES (10)`,
    { approval: "auto" },
  );
  expect(blockers(await pipeline.load(rows("id, code", "(1, 11)")))).toContain("cascade to");
  await pipeline.publish(rows("id, code", "(1, 10), (2, 20)"));
  expect(await pipeline.ids("lines")).toEqual([10]);
});

test("replace keeps forced row-level security, once the printed policy lets Tidegate see every row", async () => {
  const { reader, admin } = gate.warehouse;
  const pipeline = await existingOrders(
    gate,
    { load: "replace" },
    `${ORDERS} INSERT INTO orders VALUES (9, 9);
     ALTER TABLE orders ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
     CREATE POLICY own ON orders USING (id = 1); GRANT SELECT ON orders TO ${reader.name}`,
  );
  await pipeline.read(`GRANT USAGE ON SCHEMA ${pipeline.target} TO ${reader.name}`);
  const refusal = blockers(await pipeline.load(rows("id, total", "(1, 1), (2, 2)")));
  await pipeline.read(refusal.split("Run: ")[1] ?? "");
  await pipeline.publish(rows("id, total", "(1, 1), (2, 2)"));
  const ids = `SELECT id FROM ${pipeline.target}.orders ORDER BY 1`;
  expect([await admin.sql(ids), await reader.sql(ids)]).toEqual([[{ id: 1 }, { id: 2 }], [{ id: 1 }]]);
});

test("quarantined rows do not count as live, and a row that fails only as stored is not let through", async () => {
  const checks = [{ ...NOT_NEGATIVE, tolerance: 0.5 }, { type: "row_count", min: 2 } as const];
  const pipeline = await existingOrders(
    gate,
    { load: "append", quarantine: true, checks },
    `CREATE TABLE orders (id int, total int CHECK (total > -5));
     ${trigger("fee", "BEFORE INSERT", "NEW.total = NEW.total - 1")}`,
    { approval: "auto" },
  );
  expect(blockers(await pipeline.load(rows("id, total", "(1, 5), (2, -9)")))).toContain("row_count");
  expect(blockers(await pipeline.load(rows("id, total", "(1, 5), (2, 0)")))).toContain("cannot be set aside");
  const published = await pipeline.publish(rows("id, total", "(1, 5), (2, -9), (3, 5)"));
  expect(await contents(pipeline)).toEqual(["(1,4)", "(3,4)"]);
  expect(published.tables[0]).toMatchObject({ rowsAfter: 3, quarantinedRows: 1 });
});

test("a delta that an earlier release audited as written goes live only if the table stores it so", async () => {
  const pipeline = await existingOrders(
    gate,
    { load: "upsert" },
    `CREATE TABLE orders (id int, total int, at timestamptz);
     ${trigger("stamp", "BEFORE INSERT", "NEW.at = now(); NEW.total = abs(NEW.total)")}`,
  );
  const states: string[] = [];
  for (const values of ["1, 1", "2, -2"]) {
    const waiting = await pipeline.load(rows("id, total, at", `(${values}, '2020-01-01'::timestamptz)`));
    await gate.warehouse.admin.sql(`DROP TABLE IF EXISTS tidegate_${waiting.id}_images.orders`);
    states.push((await pipeline.approve(waiting)).state);
  }
  expect([states, await pipeline.ids()]).toEqual([["published", "stale"], [1]]);
});

test("a partitioned table's triggers, large values and rows that change partition come through", async () => {
  const pipeline = await existingOrders(
    gate,
    { load: "upsert", checks: [{ type: "expression", sql: "length(note) = 64000" }] },
    `CREATE TABLE orders (id int, day int, note text) PARTITION BY LIST (day);
     CREATE TABLE one PARTITION OF orders FOR VALUES IN (1); CREATE TABLE two PARTITION OF orders FOR VALUES IN (2);
     INSERT INTO orders VALUES (1, 1, 'old');
     ${trigger("pad", "BEFORE INSERT", "NEW.note = (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 2000) n)")}`,
  );
  const published = await pipeline.publish(rows("id, day, note", "(1, 2, ''), (2, 1, '')"));
  expect([await pipeline.ids("one"), await pipeline.ids("two")]).toEqual([[2], [1]]);
  await pipeline.rollBack(published);
  expect(await contents(pipeline)).toEqual(["(1,1,old)"]);
});

test("a table that Tidegate may only write to takes a delta and its rollback, once the printed grants are run", async () => {
  const { reader: owner, gate: us } = gate.warehouse;
  const pipeline = await gate.pipeline({ tables: [{ name: "orders", key: ["id"], load: "upsert" }] });
  const asOwner = (sql: string) => owner.sql(`SET search_path = ${pipeline.target}; ${sql}`);
  await asOwner(
    `CREATE SCHEMA ${pipeline.target}; GRANT USAGE, CREATE ON SCHEMA ${pipeline.target} TO ${us.name};
     CREATE TABLE orders (id serial, total int, at timestamptz DEFAULT '2020-01-01'); INSERT INTO orders (total) VALUES (1);
     ${trigger("stamp", "BEFORE UPDATE", "NEW.at = now()")}`,
  );
  const delta = rows("id, total", "(1, 10), (2, 20)");
  await asOwner(
    blockers(await pipeline.load(delta))
      .match(/GRANT .*?;/g)
      ?.join("") ?? "",
  );
  await pipeline.rollBack(await pipeline.publish(delta));
  expect(await asOwner("SELECT id, total FROM orders")).toEqual([{ id: 1, total: 1 }]);
});

test("the diff shows the values that the table would store", async () => {
  const pipeline = await existingOrders(
    gate,
    { load: "upsert" },
    `${ORDERS} INSERT INTO orders VALUES (1, 1); ${trigger("fee", "BEFORE UPDATE", "NEW.total = 987654")}`,
  );
  const { id } = await pipeline.load(rows("id, total", "(1, 1)"));
  await expect
    .poll(async () => JSON.stringify(await tidegate.api.get(`/publishes/${id}/diff`)))
    .toContain("987654");
});
