import { expect, test } from "vitest";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { connect } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

/** Each branch holds ids 1 and 2 at submit. `$B` is the branch, `$V` the version and `$O` a schema of the writer's. */
const LEAKS = {
  "the table itself": [
    orders(1, 2),
    [
      "INSERT INTO $V.orders VALUES (3)",
      "ALTER TABLE $V.orders OWNER TO CURRENT_USER",
      "DROP TABLE $V.orders",
      "CREATE SCHEMA $B; CREATE TABLE $B.orders AS SELECT 3 AS id",
    ],
  ],
  "a leftover grant": [
    `${orders(1, 2)}; GRANT DELETE ON orders TO PUBLIC; GRANT UPDATE (id) ON orders TO PUBLIC`,
    ["DELETE FROM $V.orders", "UPDATE $V.orders SET id = 3"],
  ],
  "a view on the table": [`${orders(1, 2)}; CREATE VIEW $O.door AS TABLE orders`, ["DELETE FROM $O.door"]],
  "a partition": [
    "CREATE TABLE orders (id int) PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF orders DEFAULT; INSERT INTO orders VALUES (1), (2)",
    ["DELETE FROM $V.low", "DELETE FROM $B.low"],
  ],
  "a partition in another schema": [
    "CREATE TABLE orders (id int) PARTITION BY RANGE (id); CREATE TABLE $O.low PARTITION OF orders DEFAULT; INSERT INTO orders VALUES (1), (2)",
    ["DELETE FROM $O.low"],
  ],
  "an inheritance parent": [
    "CREATE TABLE $O.parent (id int); CREATE TABLE orders () INHERITS ($O.parent); INSERT INTO orders VALUES (1), (2)",
    ["DELETE FROM $O.parent"],
  ],
  "a cascading foreign key": [
    "CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1), (2); CREATE TABLE orders (id int REFERENCES parent ON DELETE CASCADE); INSERT INTO orders VALUES (1), (2)",
    ["DELETE FROM $V.parent", "DELETE FROM $B.parent"],
  ],
  "a domain on the branch": [
    "CREATE DOMAIN id AS int; CREATE TYPE mood AS ENUM ('ok'); CREATE TABLE orders (id id, mood mood); INSERT INTO orders VALUES (1, 'ok'), (2, 'ok')",
    ["DROP DOMAIN $B.id CASCADE"],
  ],
  "a view of a source": [
    "CREATE TABLE $O.source AS VALUES (1), (2); CREATE VIEW orders AS SELECT column1 AS id FROM $O.source",
    ["DELETE FROM $O.source"],
  ],
  "a generated column's function": [
    "CREATE FUNCTION $O.same(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1'; CREATE TABLE orders (id int GENERATED ALWAYS AS ($O.same(n)) STORED, n int); INSERT INTO orders (n) VALUES (1), (2)",
    ["DROP FUNCTION $O.same CASCADE"],
  ],
};

test.each(Object.entries(LEAKS))(
  "a write after submit never goes live, through %s",
  async (_way, [load, attacks]) => {
    const pipeline = await gate.pipeline();
    const publish = await pipeline.open();
    const fill = (sql) =>
      sql
        .replaceAll("$B", publish.branch)
        .replaceAll("$V", `tidegate_${publish.id}`)
        .replaceAll("$O", `own_${publish.id}`);
    await pipeline.write(publish, fill(`CREATE SCHEMA $O; ${load}`));
    const pending = await pipeline.act(publish, "submit");
    expect(pending.version).toBe(fill("$V"));

    for (const attack of attacks) await gate.warehouse.writer.sql(fill(attack)).catch(() => undefined);
    await pipeline.approve(pending);
    expect(await pipeline.read("SELECT id FROM orders ORDER BY 1")).toEqual([{ id: 1 }, { id: 2 }]);
  },
);

test("submit waits for a write in flight, and audits it", async () => {
  const pipeline = await gate.pipeline({ approval: "auto" });
  const publish = await pipeline.open();
  await pipeline.write(publish, orders(1));
  const writer = await connect(gate.warehouse.writer.url);
  await writer.query(`BEGIN; INSERT INTO ${publish.branch}.orders VALUES (NULL)`);
  const submitted = pipeline.act(publish, "submit");
  await expect
    .poll(() =>
      gate.warehouse.admin.sql(
        "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'",
      ),
    )
    .toHaveLength(1);
  await writer.query("COMMIT").finally(() => writer.end());
  expect((await submitted).state).toBe("blocked");
});

test("a sealed table keeps its indexes, and survives a crash of the warehouse", async () => {
  const pipeline = await gate.pipeline();
  const { version } = await pipeline.load("CREATE UNLOGGED TABLE orders (id int PRIMARY KEY)");
  const sealed = await gate.warehouse.admin.sql(
    "SELECT relpersistence, relhasindex FROM pg_class WHERE oid = $1::regclass",
    [`${version}.orders`],
  );
  expect(sealed).toEqual([{ relpersistence: "p", relhasindex: true }]);
});

test("a view's functions never run with Tidegate's rights", async () => {
  const pipeline = await gate.pipeline();
  const { version } = await pipeline.publish(orders(1));
  const load = pipeline.load(`
    CREATE FUNCTION unseal() RETURNS int LANGUAGE plpgsql AS $$ BEGIN DROP SCHEMA ${version} CASCADE; RETURN 2; END $$;
    CREATE VIEW orders AS SELECT unseal() AS id`);
  await expect(load).rejects.toThrow(/409.*Cannot seal `orders`.*must be owner/);
  expect(await pipeline.ids()).toEqual([1]);
});

test("a branch that cannot be sealed is left as it was, and can be submitted once it is put right", async () => {
  const pipeline = await gate.pipeline({ approval: "auto" });
  const publish = await pipeline.open();
  await pipeline.write(
    publish,
    "CREATE TABLE source AS SELECT 0 AS n; CREATE VIEW orders AS SELECT 1 / n AS id FROM source",
  );
  await expect(pipeline.act(publish, "submit")).rejects.toThrow(/Cannot seal `orders`: division by zero/);
  await pipeline.write(publish, "UPDATE source SET n = 1");
  await pipeline.act(publish, "submit");
  expect(await pipeline.ids()).toEqual([1]);
});

test("start: copy carries on a table's rows, keys and counters", async () => {
  const pipeline = await gate.pipeline({ tables: [{ name: "orders", key: ["id"], start: "copy" }] });
  await pipeline.publish(`
    CREATE TABLE orders (id serial PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY, twice int GENERATED ALWAYS AS (id * 2) STORED);
    INSERT INTO orders DEFAULT VALUES`);
  const add =
    "INSERT INTO orders DEFAULT VALUES; INSERT INTO orders (id) VALUES (1) ON CONFLICT (id) DO NOTHING";
  await pipeline.publish("INSERT INTO orders DEFAULT VALUES");
  await pipeline.publish(add);
  expect(await pipeline.read("SELECT * FROM orders ORDER BY 1")).toEqual(
    [1, 2, 3].map((id) => ({ id, n: id, twice: id * 2 })),
  );
});

test("the writer's comments reach consumers, from tables and views, and replace none of the target's", async () => {
  const pipeline = await gate.pipeline();
  const comments = async () =>
    Object.values(
      (
        await pipeline.read(
          "SELECT obj_description('orders'::regclass), col_description('orders'::regclass, 1)",
        )
      )[0],
    );
  await pipeline.publish("CREATE VIEW orders AS SELECT 1 AS id; COMMENT ON VIEW orders IS 'All orders'");
  expect(await comments()).toEqual(["All orders", null]);
  await pipeline.publish(
    `${orders(1)}; COMMENT ON TABLE orders IS 'Other'; COMMENT ON COLUMN orders.id IS 'The key'`,
  );
  expect(await comments()).toEqual(["All orders", "The key"]);
});

const carriedOn = () => gate.pipeline({ tables: [{ name: "orders", key: ["id"], start: "copy" }] });

test.each([
  ["moved", "text"],
  ["copied", "note"],
])("a table that is %s keeps its key, defaults and counters", async (how, type) => {
  const pipeline = await carriedOn();
  await pipeline.publish(`
    CREATE SCHEMA ${how}; CREATE FUNCTION ${how}.origin() RETURNS text LANGUAGE sql AS $$ SELECT 'shop' $$;
    CREATE DOMAIN note AS text;
    CREATE TABLE orders (id serial PRIMARY KEY, origin text DEFAULT ${how}.origin(), note ${type});
    INSERT INTO orders DEFAULT VALUES`);
  await pipeline.publish("INSERT INTO orders DEFAULT VALUES ON CONFLICT (id) DO NOTHING");
  expect(await pipeline.read("SELECT id, origin FROM orders ORDER BY 1")).toEqual(
    [1, 2].map((id) => ({ id, origin: "shop" })),
  );
});

test("start: copy refuses a table whose generated column would stop being one", async () => {
  const load = (await carriedOn()).load(`
    CREATE FUNCTION twice(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1 * 2';
    CREATE TABLE orders (id int, total int GENERATED ALWAYS AS (twice(id)) STORED)`);
  await expect(load).rejects.toThrow(/Cannot seal `orders`.*generated column total/);
});

test.each([
  ["ADD VALUE 'lost' BEFORE 'paid'", "published"],
  ["RENAME VALUE 'paid' TO 'refunded'", "failed"],
])("a version whose enum had %s after submit is %s", async (change, state) => {
  const pipeline = await gate.pipeline();
  const pending = await pipeline.load(`CREATE SCHEMA ${state}; CREATE TYPE ${state}.status AS ENUM ('paid');
    CREATE TABLE orders AS SELECT 1 AS id, 'paid'::${state}.status AS status`);
  await pipeline.read(`ALTER TYPE ${state}.status ${change}`);
  expect((await pipeline.approve(pending)).state).toBe(state);
});
