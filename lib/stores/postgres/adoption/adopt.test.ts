import { expect, test } from "vitest";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const adoptOrEject = ({ name }, kind, dryRun = false) =>
  tidegate.api.post(`/pipelines/${name}/${kind}`, { dryRun });
const kindsIn = async (schema) =>
  (
    await gate.warehouse.admin.sql(
      "SELECT relname || ':' || relkind::text AS kind FROM pg_class WHERE relnamespace = $1::regnamespace AND relkind IN ('r', 'p', 'v', 'm') ORDER BY 1",
      [schema],
    )
  ).map(({ kind }) => kind);

test("existing tables and views come under the gate and leave it, with their grants and dependents", async () => {
  const { writer, reader, admin } = gate.warehouse;
  await writer.sql(`
    CREATE SCHEMA finance; SET search_path = finance;
    CREATE TABLE customers (id int PRIMARY KEY); INSERT INTO customers VALUES (1);
    CREATE TABLE orders (id int PRIMARY KEY REFERENCES customers CHECK (id > 0)); INSERT INTO orders VALUES (1);
    CREATE VIEW doubled AS SELECT id * 2 AS id FROM orders;
    CREATE MATERIALIZED VIEW total AS SELECT sum(id)::int AS id FROM orders;
    GRANT USAGE ON SCHEMA finance TO ${reader.name}; GRANT SELECT ON ALL TABLES IN SCHEMA finance TO ${reader.name}`);
  await reader.sql(`CREATE SCHEMA reports; CREATE VIEW reports.summary WITH (security_barrier) AS
    SELECT o.id, d.id AS doubled, t.id AS total FROM finance.orders o, finance.doubled d, finance.total t`);
  const tables = ["orders", "customers", "doubled", "total", "later"].map((name) => ({ name, key: ["id"] }));
  const pipeline = await gate.pipeline({ name: "billing", target: "finance", missingTables: "keep", tables });
  const summary = async () => Object.values((await reader.sql("TABLE reports.summary"))[0]);
  const load = `${orders(5)}; CREATE VIEW doubled AS SELECT 10 AS id; CREATE VIEW total AS SELECT 5 AS id`;

  const early = await pipeline.load(load);
  expect([early.state, early.results[0].message]).toEqual([
    "blocked",
    expect.stringContaining("run: tidegate adopt billing"),
  ]);
  await expect(adoptOrEject(pipeline, "adopt")).rejects.toThrow(/409.*view reports.summary/);

  const plan = await adoptOrEject(pipeline, "adopt", true);
  expect(plan.skipped).toMatchObject([{ name: "later" }]);
  await admin.sql(plan.tables[0].problems[0].fix);
  expect(await kindsIn("finance")).toEqual(["customers:r", "doubled:v", "orders:r", "total:m"]);

  const { publishId } = await adoptOrEject(pipeline, "adopt");
  expect([await kindsIn("finance"), await summary()]).toEqual([
    ["customers:v", "doubled:v", "orders:v", "total:v"],
    [1, 2, 1],
  ]);
  expect((await adoptOrEject(pipeline, "adopt")).applied).toBe(false);
  await expect(pipeline.rollBack({ id: publishId })).rejects.toThrow(/no earlier version/);
  await expect(writer.sql("DELETE FROM finance.orders")).rejects.toThrow();

  const published = await pipeline.publish(load);
  expect(await summary()).toEqual([5, 10, 5]);
  await pipeline.rollBack(published);
  expect(await summary()).toEqual([1, 2, 1]);

  const last = await pipeline.publish(load);
  await adoptOrEject(pipeline, "eject");
  expect(await kindsIn("finance")).toEqual(["customers:r", "doubled:r", "orders:r", "total:r"]);
  await expect(writer.sql("UPDATE finance.orders SET id = 6")).rejects.toThrow(/orders_id_fkey/);
  await writer.sql(`INSERT INTO finance.customers VALUES (6);
    UPDATE finance.orders SET id = 6; ALTER TABLE finance.orders ADD mine int`);
  expect(await summary()).toEqual([6, 10, 5]);
  await expect(pipeline.rollBack(last)).rejects.toThrow(/ejected/);

  await adoptOrEject(pipeline, "adopt");
  expect(await summary()).toEqual([6, 10, 5]);
});

test.each([
  ["row-level security", "ALTER TABLE orders ENABLE ROW LEVEL SECURITY", /row-level security/],
  [
    "a foreign key from elsewhere",
    "CREATE TABLE lines (id int REFERENCES orders)",
    /constraint lines_id_fkey/,
  ],
  [
    "a materialized view on it",
    "CREATE MATERIALIZED VIEW cached AS TABLE orders",
    /materialized view \w+.cached/,
  ],
])("a table with %s is left untouched, and the plan says why", async (_what, sql, cause) => {
  const pipeline = await gate.pipeline();
  await pipeline.read(`CREATE SCHEMA ${pipeline.target}; CREATE TABLE orders (id int PRIMARY KEY); ${sql}`);
  await expect(adoptOrEject(pipeline, "adopt")).rejects.toThrow(cause);
  expect(await kindsIn(pipeline.target)).toContain("orders:r");
});

test("ejecting after a rollback keeps an emptied table", async () => {
  const pipeline = await gate.pipeline({
    missingTables: "keep",
    tables: [{ name: "orders", key: ["id"] }, { name: "items" }],
  });
  await pipeline.publish(orders(1));
  await pipeline.rollBack(
    await pipeline.publish(
      "CREATE TABLE orders AS SELECT 2 AS id, 2 AS extra; CREATE TABLE items AS SELECT 1 AS id",
    ),
  );
  await adoptOrEject(pipeline, "eject");
  expect(
    await pipeline.read("INSERT INTO items VALUES (9); SELECT orders.*, items.id AS item FROM orders, items"),
  ).toEqual([{ id: 1, item: 9 }]);
});
