import { expect, test } from "vitest";
import { withWarehouse } from "@/lib/testing/gate";
import { connect } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const adoptOrEject = ({ name }, kind, dryRun = false) =>
  tidegate.api.post(`/pipelines/${name}/${kind}`, { dryRun });

async function adopted(sql, names = ["orders"]) {
  const pipeline = await gate.pipeline({
    missingTables: "keep",
    tables: names.map((name) => ({ name, key: ["id"] })),
  });
  await pipeline.read(`CREATE SCHEMA ${pipeline.target}; ${sql}`);
  const before = await describeSchema(pipeline);
  const { publishId } = await adoptOrEject(pipeline, "adopt");
  return { pipeline, before, first: `tidegate_${publishId}` };
}

/** What the catalog says of a schema, in Postgres's own words. */
const describeSchema = async (pipeline) =>
  (
    await pipeline.read(`
      WITH c AS (SELECT * FROM pg_class WHERE relnamespace = current_schema::regnamespace)
      SELECT concat_ws(' ', relname, relkind, relowner::regrole, reloptions, relreplident, obj_description(oid, 'pg_class'),
                       pg_get_indexdef(oid), pg_get_viewdef(oid), pg_get_partkeydef(oid), pg_get_expr(relpartbound, oid),
                       ARRAY(SELECT unnest(coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner)))::text ORDER BY 1)) AS line FROM c
      UNION ALL
      SELECT concat_ws(' ', relname, attnum, attname, format_type(atttypid, atttypmod), attnotnull, attidentity, attgenerated,
                       attstattarget, attstorage, pg_get_expr(adbin, adrelid), col_description(c.oid, attnum))
      FROM c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
      UNION ALL
      SELECT concat_ws(' ', relname, conname, pg_get_constraintdef(k.oid), obj_description(k.oid, 'pg_constraint'))
      FROM c JOIN pg_constraint k ON conrelid = c.oid AND contype <> 'n'
      UNION ALL SELECT pg_get_statisticsobjdef(s.oid) FROM c JOIN pg_statistic_ext s ON stxrelid = c.oid
      UNION ALL SELECT tgname FROM c JOIN pg_trigger ON tgrelid = c.oid AND NOT tgisinternal
      ORDER BY 1`)
  ).map(({ line }) => line);

const ORDERS = `
  CREATE TABLE orders (
    id int GENERATED ALWAYS AS IDENTITY (START 5 INCREMENT 5) PRIMARY KEY, n serial UNIQUE,
    status text NOT NULL DEFAULT 'new', total int CONSTRAINT positive CHECK (total > 0),
    twice int GENERATED ALWAYS AS (total * 2) STORED
  ) WITH (fillfactor = 80);
  CREATE INDEX "Open orders" ON orders (lower(status)) WHERE total > 1;
  CREATE STATISTICS together ON status, total FROM orders;
  ALTER TABLE orders REPLICA IDENTITY FULL, ALTER status SET STATISTICS 500, ALTER status SET STORAGE EXTERNAL;
  COMMENT ON TABLE orders IS 'All orders'; COMMENT ON COLUMN orders.total IS 'In cents';
  COMMENT ON CONSTRAINT positive ON orders IS 'No refunds'; COMMENT ON INDEX "Open orders" IS 'For the queue';
  GRANT USAGE ON SEQUENCE orders_n_seq TO PUBLIC;
  INSERT INTO orders (total) VALUES (1), (2), (3)`;
const load = (total = 7) =>
  `CREATE TABLE orders AS SELECT 'paid'::text AS status, 100 AS id, 1 AS n, ${total} AS total, ${total} * 2 AS twice`;

test.each([
  ["this release", () => undefined],
  [
    "0.1.0",
    () =>
      gate.warehouse.admin.sql(
        "DO $$ BEGIN DELETE FROM tidegate.notes; EXCEPTION WHEN undefined_table THEN END $$",
      ),
  ],
])("a table that %s adopted leaves as it came, after a publish by CREATE TABLE AS", async (_, forget) => {
  const { pipeline, before } = await adopted(ORDERS);
  await forget();
  await pipeline.publish(load());
  await adoptOrEject(pipeline, "eject");
  // The id follows the published rows, and `n` the highest that was ever handed out.
  expect(await pipeline.read("INSERT INTO orders (total) VALUES (4) RETURNING *")).toEqual([
    { id: 105, n: 4, status: "new", total: 4, twice: 8 },
  ]);
  expect(await pipeline.ids()).toEqual([100, 105]);
  expect(await describeSchema(pipeline)).toEqual(before);
});

test("a version with no index of its own is given the adopted table's", async () => {
  const { pipeline } = await adopted(ORDERS);
  const { version } = await pipeline.publish(load());
  const indexes = await pipeline.read(`SELECT FROM pg_indexes WHERE schemaname = '${version}'`);
  expect(indexes).toHaveLength(3);
});

test("rows that break a kept constraint stop the eject, until it is given up", async () => {
  const { pipeline } = await adopted(ORDERS);
  await pipeline.publish(load(-1));
  const refusal = await adoptOrEject(pipeline, "eject").catch(String);
  expect(refusal).toMatch(/Nothing was changed.*constraint positive/);
  await gate.warehouse.admin.sql(refusal.match(/ALTER TABLE .*;/)[0]);
  await adoptOrEject(pipeline, "eject");
  expect(await pipeline.read("INSERT INTO orders (total) VALUES (-2) RETURNING id")).toEqual([{ id: 105 }]);
});

const LINKED = `
  CREATE TABLE customers (id int PRIMARY KEY); INSERT INTO customers VALUES (1);
  CREATE TABLE orders (id int PRIMARY KEY REFERENCES customers ON DELETE CASCADE) PARTITION BY RANGE (id);
  CREATE TABLE low PARTITION OF orders FOR VALUES FROM (0) TO (10); CREATE INDEX newest ON low (id DESC);
  INSERT INTO orders VALUES (1);
  CREATE VIEW doubled WITH (security_barrier) AS SELECT id * 2 AS id FROM orders;
  GRANT SELECT ON customers, orders, low, doubled TO PUBLIC`;

test.each([
  ["nothing", undefined],
  ["the parent", "CREATE TABLE customers AS SELECT generate_series(1, 2) AS id"],
  ["the child", "CREATE TABLE orders AS SELECT 1 AS id"],
])("foreign keys, partitions and a view's query come back, after a publish of %s", async (_, sql) => {
  const { pipeline, before } = await adopted(LINKED, ["orders", "customers", "doubled"]);
  if (sql) await pipeline.publish(sql);
  await adoptOrEject(pipeline, "eject");
  expect(await describeSchema(pipeline)).toEqual(before);
  await pipeline.read(
    "DELETE FROM customers; INSERT INTO customers VALUES (3); INSERT INTO orders VALUES (3)",
  );
  expect(await pipeline.ids("doubled")).toEqual([6]);
});

test("the plan names a publication that 0.1.0 left on the first version", async () => {
  const { pipeline, first } = await adopted(ORDERS);
  await gate.warehouse.admin.sql(`CREATE PUBLICATION feed FOR TABLE ${first}.orders`);
  await pipeline.publish(load());
  const { steps } = (await adoptOrEject(pipeline, "eject", true)).tables[0];
  expect(steps.filter((step) => step.startsWith("Leave"))).toEqual([
    expect.stringContaining("publication feed"),
  ]);
});

test("a view that was published since leaves as a table, and the plan gives its first query", async () => {
  const { pipeline } = await adopted("CREATE VIEW orders AS SELECT 41 + 1 AS id");
  await pipeline.publish("CREATE TABLE orders AS SELECT 7 AS id");
  expect((await adoptOrEject(pipeline, "eject")).tables[0].steps.join()).toContain("41 + 1");
  expect(await pipeline.ids()).toEqual([7]);
});

test("a snapshot from before an eject never finds the table empty", async () => {
  const { pipeline } = await adopted(ORDERS);
  await pipeline.publish(load());
  const reader = await connect(gate.warehouse.writer.url);
  await reader.query("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT");
  const ejected = adoptOrEject(pipeline, "eject");
  const copies = `SELECT FROM pg_description WHERE description LIKE 'Tables that are leaving%'`;
  await Promise.race([
    ejected,
    expect.poll(() => gate.warehouse.admin.sql(copies), { timeout: 20_000 }).toHaveLength(1),
  ]);
  const { rows } = await reader.query(`SELECT id FROM ${pipeline.target}.orders`).finally(() => reader.end());
  await ejected;
  expect([rows, await gate.warehouse.admin.sql(copies)]).toEqual([[{ id: 100 }], []]);
});
