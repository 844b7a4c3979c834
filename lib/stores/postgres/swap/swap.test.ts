import { expect, test } from "vitest";
import { orders, withWarehouse } from "@/lib/testing/gate";
import { connect } from "@/lib/testing/postgres";
import { withTidegate } from "@/lib/testing/tidegate";

const tidegate = withTidegate();
const gate = withWarehouse(tidegate);

const table = (columns) => `CREATE TABLE orders AS SELECT ${columns}`;
const messagesOf = ({ results }) =>
  results
    .filter(({ blocks }) => blocks)
    .map(({ message }) => message)
    .join(" ");
const asReader = ({ target }, sql) => gate.warehouse.reader.sql(`SET search_path = ${target}; ${sql}`);
const grantReader = ({ target }, privileges = "SELECT") =>
  gate.warehouse.admin.sql(
    `GRANT USAGE ON SCHEMA ${target} TO ${gate.warehouse.reader.name}; GRANT ${privileges} ON ${target}.orders TO ${gate.warehouse.reader.name}`,
  );
const consumerView = ({ target }) =>
  gate.warehouse.reader.sql(
    `CREATE SCHEMA ${target}_reports; CREATE VIEW ${target}_reports.ids AS SELECT id FROM ${target}.orders`,
  );

test("consumers' grants and views survive a publish and a rollback, and no grant can write", async () => {
  const pipeline = await gate.pipeline();
  await pipeline.publish(orders(1));
  await grantReader(pipeline, "ALL");
  await consumerView(pipeline);
  const report = () => asReader(pipeline, `TABLE ${pipeline.target}_reports.ids`);

  const second = await pipeline.publish(orders(2));
  expect(await report()).toEqual([{ id: 2 }]);
  await expect(asReader(pipeline, "DELETE FROM orders")).rejects.toThrow(/cannot delete from view/);
  await expect(asReader(pipeline, `TABLE ${second.version}.orders`)).rejects.toThrow(/permission denied/);
  await pipeline.rollBack(second);
  expect(await report()).toEqual([{ id: 1 }]);
});

test("a new table is readable by those whom the writer's default privileges name", async () => {
  const { writer, reader } = gate.warehouse;
  await writer.sql(`CREATE SCHEMA shared; GRANT USAGE ON SCHEMA shared TO ${reader.name};
                    ALTER DEFAULT PRIVILEGES IN SCHEMA shared GRANT SELECT ON TABLES TO ${reader.name}`);
  const pipeline = await gate.pipeline({ target: "shared" });
  await pipeline.publish(orders(1));
  expect(await asReader(pipeline, "TABLE orders")).toEqual([{ id: 1 }]);
});

test("an added column goes at the end, whatever its place in the table", async () => {
  const pipeline = await gate.pipeline();
  await pipeline.publish(table("1 AS id, 'a'::text AS kind"));
  await grantReader(pipeline);
  await consumerView(pipeline);
  await pipeline.publish(table(`'x' COLLATE "C" AS note, 'b'::text AS kind, 2 AS id`));
  const rows = async () => (await pipeline.read("TABLE orders")).map(Object.entries);
  expect(await rows()).toEqual([
    [
      ["id", 2],
      ["kind", "b"],
      ["note", "x"],
    ],
  ]);
});

test("schemaChanges decides which changes block", async () => {
  const pipeline = await gate.pipeline();
  await pipeline.publish(table("1 AS id, 'a'::varchar(10) AS kind, 0 AS old"));
  expect(messagesOf(await pipeline.load(table("1 AS id, 'a'::varchar(5) AS kind")))).toMatch(
    /`kind` changes from character varying\(10\) to character varying\(5\).*`old` is dropped/,
  );
  await pipeline.define({ schemaChanges: "strict" });
  expect(
    messagesOf(await pipeline.load(table("1 AS id, 'a'::varchar(10) AS kind, 0 AS old, 0 AS new"))),
  ).toMatch(/^Column `new` is added/);
});

test("under schemaChanges: any a column is dropped or retyped, with grants and comments kept", async () => {
  const pipeline = await gate.pipeline({ schemaChanges: "any" });
  await pipeline.publish(table("1 AS id, 'a'::text AS kind"));
  await grantReader(pipeline);
  await gate.warehouse.admin.sql(`COMMENT ON COLUMN ${pipeline.target}.orders.id IS 'it''s the key'`);

  const changed = await pipeline.publish(table("'two'::text AS id"));
  expect(
    await asReader(pipeline, "SELECT *, col_description('orders'::regclass, 1) AS comment FROM orders"),
  ).toEqual([{ id: "two", comment: "it's the key" }]);
  await pipeline.rollBack(changed);
  expect(await asReader(pipeline, "TABLE orders")).toEqual([{ id: 1, kind: "a" }]);
});

test("a consumer's view that stands in the way is named by the audit, and by a refused rollback", async () => {
  const pipeline = await gate.pipeline({ schemaChanges: "any" });
  await pipeline.publish(table("1 AS id"));
  const retyped = await pipeline.publish(table("'two'::text AS id"));
  await grantReader(pipeline);
  await consumerView(pipeline);
  const named = expect.stringContaining(`view ${pipeline.target}_reports.ids`);

  const blocked = await pipeline.load(table("3 AS id"));
  expect([blocked.state, messagesOf(blocked), blocked.actions]).toEqual([
    "blocked",
    named,
    ["reject", "reaudit"],
  ]);
  expect(await pipeline.rollBack(retyped)).toMatchObject({ state: "published", reason: named });
  expect(await asReader(pipeline, `TABLE ${pipeline.target}_reports.ids`)).toEqual([{ id: "two" }]);
});

test("a view that someone replaced by hand is not overwritten", async () => {
  const pipeline = await gate.pipeline();
  await pipeline.publish(orders(1));
  const pending = await pipeline.load(orders(2));
  await gate.warehouse.admin.sql(`CREATE OR REPLACE VIEW ${pipeline.target}.orders AS SELECT 99 AS id`);
  expect([(await pipeline.approve(pending)).state, await pipeline.ids()]).toEqual(["stale", [99]]);
});

async function whileReading(sql, work) {
  const reader = await connect(gate.warehouse.writer.url);
  try {
    await reader.query(sql);
    await work(reader);
  } finally {
    await reader.end();
  }
}

test("a publish gives up on a long reader, names it, and can be audited and approved again", async () => {
  const waitUpTo = (publishTimeout) =>
    tidegate.api.put("/stores/impatient", { ...gate.warehouse.store, publishTimeout });
  await waitUpTo("5m");
  const pipeline = await gate.pipeline({ store: "impatient" });
  await pipeline.publish(orders(1));
  const pending = await pipeline.load(orders(2));
  await waitUpTo("2s");
  await whileReading(`BEGIN; TABLE ${pipeline.target}.orders`, async (reader) => {
    const failed = await pipeline.approve(pending);
    expect(failed).toMatchObject({
      state: "failed",
      reason: expect.stringContaining(`process ${reader.processID}`),
    });
    expect(await pipeline.ids()).toEqual([1]);
  });
  await waitUpTo("5m");
  await pipeline.approve(await pipeline.act(pending, "reaudit"));
  expect(await pipeline.ids()).toEqual([2]);
});
